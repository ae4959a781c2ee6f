#include "tests/unit/model/rig.h"

#include <cstring>
#include <numeric>
#include <stdexcept>

#include "common/isa/codec.h"
#include "common/isa/names.h"
#include "common/wire/report.h"
#include "server/device/device.h"
#include "server/device/launch.h"
#include "tests/unit/model/generator.h"

namespace vnpu::test {
namespace {

v1::DeviceSpec DeviceSpecOf(const Program& program) {
  v1::DeviceSpec spec;
  spec.set_chip(program.chip);
  spec.set_cores(program.resident_blocks);
  return spec;
}

check::Site SiteOf(const Instruction& instruction) {
  return {.file = "test.npu", .line = instruction.site};
}

class Onlooker : public device::Observer {
  void Signalled(const check::Stamp& /*set*/, const check::Stamp& /*wait*/) override {}
  void Completed(const check::Stamp& /*stamp*/, const Instruction& /*instruction*/) override {}
};

}  // namespace

struct Rig::Parts {
  explicit Parts(const Program& program) : device(DeviceSpecOf(program), limits, gm_bytes) {}

  device::Batch BatchOf(const std::vector<Instruction>& code) {
    device::Batch batch{.sites_are_its_own = true};
    std::map<uint32_t, uint32_t> by_line;
    for (const Instruction& instruction : code) {
      const auto [site, is_new] = by_line.try_emplace(instruction.site, by_line.size() + 1);
      if (is_new) batch.sites.push_back(SiteOf(instruction));
      encoder.Add(instruction, site->second);
    }
    batch.packed = encoder.Take();
    return batch;
  }

  Onlooker onlooker;
  Limits limits;
  std::atomic<int64_t> gm_bytes = 0;
  device::Device device;
  Encoder encoder;
  std::vector<Role> roles;
  std::map<int, device::ClientId> ids;
  std::map<device::Ticket, device::Reply> replies;
  device::Ticket last_ticket = 0;
};

Rig::Rig(const Program& program, const std::string& schedule, uint32_t seed)
    : parts_(std::make_unique<Parts>(program)) {
  for (const auto& [name, size] : {std::pair("data", kDataBytes), {"sync", kWorkspaceBytes}}) {
    v1::AllocateRequest request;
    request.set_name(name);
    request.set_size(size);
    parts_->device.Allocate(request);
  }
  v1::LaunchSpec spec;
  spec.set_blocks(program.blocks);
  spec.set_kernel(std::string(Name(program.kernel)));
  spec.set_autosync(program.autosync);
  spec.set_queue_depth(program.queue_depth);
  spec.set_schedule(schedule);
  if (!schedule.empty()) spec.set_seed(seed);
  const Topology topology = program.topology();
  for (const ClientCode& client : program.clients) {
    const Role role{topology.IndexOf(client.core), client.pipe, topology.KindOf(client.core)};
    parts_->roles.push_back(role);
    if (program.open) continue;
    v1::Role& message = *spec.mutable_roster()->add_clients();
    message.set_core(role.core);
    message.set_core_kind(static_cast<v1::CoreKind>(role.kind));
    message.set_pipe(static_cast<v1::Pipe>(role.pipe));
  }
  parts_->device.StartLaunch(spec);
  if (program.observed) parts_->device.launch()->Observe(&parts_->onlooker);
}

Rig::~Rig() = default;

device::Ticket Rig::Attach(int client) {
  parts_->ids[client] = parts_->device.Attach(parts_->roles[client], "host", ++parts_->last_ticket);
  return parts_->last_ticket;
}

void Rig::Post(int client, const std::vector<Instruction>& code, bool finish) {
  device::Batch batch = parts_->BatchOf(code);
  batch.finish = finish;
  parts_->device.Submit(parts_->ids.at(client), std::move(batch));
}

device::Ticket Rig::Call(int client, const Instruction& instruction, bool try_only) {
  device::Batch batch = parts_->BatchOf({instruction});
  batch.call = {.ticket = ++parts_->last_ticket, .try_only = try_only};
  parts_->device.Submit(parts_->ids.at(client), std::move(batch));
  return parts_->last_ticket;
}

device::Ticket Rig::CallAnonymously(int core, const Instruction& instruction, bool try_only) {
  parts_->device.SubmitAnonymous({.core = core}, instruction, SiteOf(instruction),
                                 {.ticket = ++parts_->last_ticket, .try_only = try_only});
  return parts_->last_ticket;
}

void Rig::Withdraw(int who, device::Ticket ticket, ErrorCode code) {
  parts_->device.Withdraw(parts_->roles.empty() ? Role{who} : parts_->roles[who], ticket, code);
}

void Rig::Lose(int client) { parts_->device.Lose(parts_->ids.at(client), "fell silent"); }
void Rig::TimeOut() { parts_->device.TimeOut("30 s"); }
void Rig::End() { parts_->device.End(); }

void Rig::WriteWorkspace(int64_t offset, int32_t value) {
  v1::WriteMemoryRequest request;
  request.set_allocation(kWorkspace);
  request.set_offset(offset);
  request.set_data(&value, sizeof value);
  parts_->device.Write(request);
}

bool Rig::Run(int64_t budget) { return parts_->device.Run(budget); }

const device::Reply* Rig::ReplyTo(device::Ticket ticket) {
  for (const device::Reply& reply : std::exchange(parts_->device.outbox().replies, {})) {
    if (!parts_->replies.emplace(reply.ticket, reply).second) {
      throw std::logic_error("a ticket was answered twice");
    }
  }
  const auto found = parts_->replies.find(ticket);
  return found == parts_->replies.end() ? nullptr : &found->second;
}

bool Rig::Halted(int client) {
  return std::ranges::any_of(parts_->device.outbox().halts, [&](const device::Halt& halt) {
    return halt.client == parts_->ids.at(client);
  });
}

uint64_t Rig::Progress() const { return parts_->device.launch()->progress(); }

int32_t Rig::ReadWorkspace(int64_t offset) const {
  int32_t value = 0;
  std::memcpy(&value, parts_->device.Read(kWorkspace, offset, sizeof value).data(), sizeof value);
  return value;
}

std::string Rig::Snapshot() const {
  const std::span<const std::byte> data = parts_->device.Read(kData, 0, kDataBytes);
  return parts_->device.State().DebugString() +
         std::string(reinterpret_cast<const char*>(data.data()), data.size());
}

Outcome Rig::Report() const {
  if (!parts_->device.launch()->over()) return {};
  const v1::Report report = parts_->device.Report();
  Outcome outcome{.over = true,
                  .stopped = report.stopped(),
                  .text = ToText(report, false),
                  .serialized = report.SerializeAsString()};
  for (const v1::Finding& found : report.findings()) {
    Finding& finding = outcome.findings.emplace_back(
        Finding{found.kind(), found.severity(), found.message(), found.fix(), {}});
    for (const v1::FindingSite& site : found.sites()) finding.lines.push_back(site.line());
  }
  return outcome;
}

std::set<std::string> Outcome::Kinds() const {
  std::set<std::string> kinds;
  for (const Finding& finding : findings) kinds.insert(finding.kind);
  return kinds;
}

Outcome Play(const Program& program, uint32_t seed) {
  Dice dice(seed);
  Rig rig(program, dice.OneOf<const char*>({"", "", "", "eager", "lazy", "random"}), seed);
  const int largest_batch = dice.OneOf<int>({1, 4, 1000});
  const int run_percent = dice.OneOf<int>({10, 50, 100});
  const int largest_budget = dice.OneOf<int>({1, 5, 10000});

  std::vector<int> unfinished(program.clients.size());
  std::iota(unfinished.begin(), unfinished.end(), 0);
  std::vector<device::Ticket> attached(program.clients.size());
  std::vector<size_t> sent(program.clients.size());
  // Clients whose block has not started take turns too, so the bound is only against a hang.
  for (int turn = 0; !unfinished.empty() && !rig.Report().over && turn < 100000; ++turn) {
    const int client = dice.OneOf(unfinished);
    const std::vector<Instruction>& code = program.clients[client].code;
    try {
      if (attached[client] == 0) {
        attached[client] = rig.Attach(client);
      } else if (rig.ReplyTo(attached[client]) != nullptr) {
        const size_t from = sent[client];
        sent[client] = std::min(code.size(), from + 1 + dice.Below(largest_batch));
        const bool finish = sent[client] == code.size() && dice.Percent(70);
        rig.Post(client, {code.begin() + from, code.begin() + sent[client]}, finish);
        if (finish) std::erase(unfinished, client);
      }
    } catch (const Aborted&) {
      std::erase(unfinished, client);
    }
    if (dice.Percent(run_percent)) rig.Run(1 + dice.Below(largest_budget));
  }
  while (rig.Run(1 + dice.Below(largest_budget))) {
  }
  return rig.Report();
}

}  // namespace vnpu::test
