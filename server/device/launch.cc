// The stepping loop, the waves of blocks, and the ways in which a launch ends.
#include "server/device/launch.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/isa/names.h"
#include "server/device/diagnose/hangs.h"
#include "server/device/diagnose/near_misses.h"
#include "server/device/exec/counters.h"
#include "server/device/exec/data.h"
#include "server/device/exec/feed.h"
#include "server/device/exec/flags.h"
#include "server/device/exec/l0c_order.h"
#include "server/device/exec/pipeline.h"
#include "server/device/exec/scalars.h"
#include "server/device/exec/slots.h"
#include "server/device/exec/warnings.h"
#include "vnpu/v1/report.pb.h"

namespace vnpu::device {
namespace {

// A search for hangs looks at every core. It runs whenever the launch comes to rest, but while that
// is busy, only often enough to stay a small part of the work.
constexpr int64_t kWorkPerCoreBetweenSearches = 1024;
// Counting what the checker remembers looks at every allocation.
constexpr int64_t kWorkBetweenCounts = 1 << 16;
// A range's history, its node in the shadow, and its share of the hints.
constexpr int64_t kCheckedRangeBytes = 256;
// How many clients a timeout names.
constexpr size_t kNamedClients = 4;

std::string Headline(const check::Diagnosis& diagnosis) {
  return fmt::format("{}: {}", Name(diagnosis.kind),
                     diagnosis.message.substr(0, diagnosis.message.find('\n')));
}

}  // namespace

Launch::Launch(uint32_t number, LaunchConfig config, GlobalMemory& gm, const Limits& limits,
               Outbox& outbox)
    : number_(number), limits_(limits), machine_(std::move(config), gm, limits, outbox) {
  std::vector<Seat> seats = machine_.config.roster;
  for (int core = 0; machine_.config.open && core < machine_.topology.cores(); ++core) {
    seats.push_back({core});
    for (const Pipe pipe : kPipes) seats.push_back({core, pipe});
  }
  std::ranges::sort(seats);
  clients_.reserve(seats.size());
  for (const Seat seat : seats) {
    clients_.push_back(
        {.id = static_cast<ClientId>(clients_.size()),
         .seat = seat,
         .state = machine_.config.open ? Client::State::kFinished : Client::State::kExpected});
  }
  if (machine_.config.check_uninit) {
    for (const auto& [id, allocation] : gm.allocations()) allocation->Poison();
  }
  StartBlocks();
}

void Launch::StartBlocks() {
  const Topology& topology = machine_.topology;
  const LaunchConfig& config = machine_.config;
  while (next_block_ < topology.blocks() && std::ssize(busy_cores_) < config.resident_blocks &&
         stuck_.empty()) {
    const int block = next_block_++;
    const int end = (block + 1) * topology.cores_per_block();
    const auto is_next = [&](int below) {
      return !config.open && next_client_ < clients_.size() &&
             clients_[next_client_].seat.core < below;
    };
    if (config.oversubscribed() && !is_next(end)) continue;
    busy_cores_[block] = topology.cores_per_block();
    for (int number = end - topology.cores_per_block(); number < end; ++number) {
      const CoreKind kind = topology.KindOf(number);
      auto& core = machine_.cores[number];
      core = std::make_unique<Core>(number, kind, machine_.chip.PipesOf(kind));
      while (is_next(number + 1)) Install(*core, clients_[next_client_++]);
      machine_.Wake(*core);
    }
  }
}

void Launch::ReportLeftovers(Core& core) {
  ReportUnconsumedFlags(machine_, core);
  ReportUnconsumedSignals(machine_, core);
  ReportRaisedUnitFlags(machine_, core);
}

void Launch::NoteDone(Core& core) {
  if (core.done || core.queued > 0 || (machine_.config.open && !ending_)) return;
  if (std::ranges::any_of(core.clients, &Client::active)) return;
  if (!std::ranges::all_of(kPipes, [&](Pipe pipe) { return core[pipe].idle(); })) return;
  core.done = true;
  Settle(machine_, core);
  const int block = machine_.topology.BlockOf(core.number);
  if (--busy_cores_.at(block) > 0) return;
  busy_cores_.erase(block);
  if (!machine_.config.oversubscribed()) return;

  // No other block can signal this one, so its cores can go.
  for (int i = 0; i < machine_.topology.cores_per_block(); ++i) {
    const int number = block * machine_.topology.cores_per_block() + i;
    ReportLeftovers(*machine_.cores.at(number));
    machine_.checker.Retire(number);
    machine_.RemoveCore(number);
  }
  StartBlocks();
}

// Returns false if a seeded launch must wait for more from one of the core's clients.
bool Launch::Advance(Core& core) {
  const bool seeded = machine_.config.seed.has_value();
  for (bool issued = true; issued && machine_.budget > 0;) {
    if (!seeded) StartAll(machine_, core);
    const uint64_t before = machine_.instructions;
    const bool shared = core.clients.size() > 1;
    for (size_t i = 0; i < core.clients.size();) {
      Client& client = *core.clients[i];
      const size_t seated = core.clients.size();
      // Whether a held client's last batch has come yet is timing, which a seed must not show.
      if (client.feed && IssueFromFeed(machine_, core, client) &&
          (!seeded || client.holder() == nullptr)) {
        Release(core, client, Client::State::kFinished);
      }
      if (seeded && awaits_clients_ && client.active() && client.holder() == nullptr) return false;
      if (core.clients.size() == seated) ++i;
    }
    // What one client issues may release another, even if it then leaves.
    issued = !seeded && shared && machine_.instructions != before;
  }
  for (const Pipe pipe : kPipes) core[pipe].blocked = false;
  return true;
}

bool Launch::Run(int64_t budget) {
  if (over_) return false;
  const bool seeded = machine_.config.seed.has_value();
  std::deque<Core*>& runnable = machine_.runnable;
  machine_.budget = budget;
  while (machine_.budget > 0) {
    if (runnable.empty()) {
      Core* resting = nullptr;
      if (!seeded || !scheduler_.Step(resting)) break;
      if (resting != nullptr) WithdrawTries(*resting);
      continue;
    }
    Core& core = *runnable.front();
    runnable.pop_front();
    core.runnable = false;
    const bool settled = Advance(core);
    if (seeded && (!settled || machine_.budget <= 0)) {
      // The order in which clients issue must not depend on when their batches arrive.
      runnable.push_front(&core);
      core.runnable = true;
      break;
    }
    if (machine_.budget <= 0) {
      machine_.Wake(core);
    } else if (!core.runnable) {
      if (!seeded) WithdrawTries(core);
      NoteDone(core);
    }
  }

  const bool exhausted = machine_.budget <= 0;
  if (machine_.stop) {
    Machine::Stop stop = *std::exchange(machine_.stop, std::nullopt);
    Stop(std::move(stop.diagnosis), stop.client);
    return !over_;
  }
  if (work_since_count_ += budget - machine_.budget; work_since_count_ >= kWorkBetweenCounts) {
    work_since_count_ = 0;
    EnforceLimits();
    if (over_) return false;
  }
  if (seeded && exhausted) return true;
  if (seeded) {
    if (!runnable.empty()) return false;
    const size_t replies = machine_.outbox.replies.size();
    for (const auto& [number, core] : machine_.cores) WithdrawTries(*core);
    if (machine_.outbox.replies.size() != replies) return true;
  }
  if (busy_cores_.empty()) {
    Conclude("the launch is over");
  } else if (work_since_search_ += budget;
             !exhausted ||
             work_since_search_ >= kWorkPerCoreBetweenSearches * std::ssize(machine_.cores)) {
    work_since_search_ = 0;
    HandleHangs();
  }
  return !over_ && !runnable.empty();
}

void Launch::HandleHangs() {
  const bool goes_on = machine_.config.open && !ending_;
  const Hangs hangs = FindHangs(machine_, goes_on, graph_);
  const auto pipe_at = [&](Seat seat) -> PipeState& {
    return (*machine_.cores.at(seat.core))[seat.pipe];
  };

  std::vector<Explanation> found;
  for (const Seat seat : hangs.pipes) {
    if (!pipe_at(seat).stuck) found.push_back(Explain(machine_, seat));
  }
  if (goes_on) {
    if (found.empty()) return;
    machine_.findings.Add(Diagnose(machine_, FindingKind::kDeadlock, "", found));
    std::vector<std::pair<Client*, std::string>> posters;
    for (const Explanation& wait : found) {
      const Work& work = pipe_at(wait.seat).queue.front();
      const std::string message = "deadlock: " + StatusText(wait);
      if (work.call.ticket == 0 && work.client != nullptr)
        posters.emplace_back(work.client, message);
      Unqueue(machine_, *machine_.cores.at(wait.seat.core), wait.seat.pipe, 0, ErrorCode::kAborted,
              message);
    }
    // A client cannot be told that one of its posted instructions was left out, only to stop.
    for (const auto& [client, message] : posters) Halt(*client, Client::State::kHalted, message);
    return;
  }

  stuck_.insert(stuck_.end(), found.begin(), found.end());
  const auto message_for = [&](Seat seat) {
    return "deadlock: " + StatusText(*std::ranges::find(stuck_, seat, &Explanation::seat));
  };
  for (Client* client : hangs.clients) {
    const Core& core = *machine_.cores.at(client->seat.core);
    Halt(*client, Client::State::kHalted,
         message_for({core.number, core.NameOf(*client->holder())}));
  }
  for (const Seat seat : hangs.pipes) {
    PipeState& pipe = pipe_at(seat);
    if (!std::exchange(pipe.stuck, true) && pipe.queue.front().instruction.kind == Kind::kSlot) {
      JudgeStuckSlot(machine_, *machine_.cores.at(seat.core), pipe.queue.front());
    }
    for (Work& work : pipe.queue) {
      if (work.call.ticket == 0) continue;
      machine_.Answer(work, {.error = ErrorCode::kAborted, .message = message_for(seat)});
    }
  }
  if (!stuck_.empty() && !hangs.anything_can_run) Conclude("");
}

void Launch::EnforceLimits() {
  const int64_t ranges = machine_.CountCheckedRanges();
  std::string message;
  if (ranges > limits_.checked_ranges) {
    message = fmt::format(
        "the launch has touched more than {} separate ranges of bytes, the most that the checker "
        "keeps (--max-checked-ranges)",
        limits_.checked_ranges);
  } else if (const int64_t bytes = Footprint(ranges); !reservation_.TrySet(bytes)) {
    message = fmt::format("checking the launch takes {} bytes by now, which do not fit in {}",
                          bytes, reservation_.DescribeBudget());
  } else {
    return;
  }
  Stop({.kind = FindingKind::kLimitReached, .message = std::move(message)}, nullptr);
}

int64_t Launch::Footprint(int64_t checked_ranges) const {
  int64_t bytes = checked_ranges * kCheckedRangeBytes + machine_.sites.bytes() +
                  static_cast<int64_t>(clients_.size() * sizeof(Client));
  for (const auto& [number, core] : machine_.cores) {
    bytes += static_cast<int64_t>(sizeof(Core) + core->queued * sizeof(Work));
    for (const auto& memory : core->memories) bytes += memory ? memory->size() : 0;
  }
  return bytes;
}

void Launch::Stop(check::Diagnosis diagnosis, Client* client) {
  const std::string message = Headline(diagnosis);
  const bool is_general =
      diagnosis.kind == FindingKind::kTimeout || diagnosis.kind == FindingKind::kLimitReached;
  const bool goes_on = machine_.config.open && !is_general;
  diagnosis.severity = goes_on ? check::Severity::kError : check::Severity::kStop;
  const bool lost = diagnosis.kind == FindingKind::kPeerLost;
  machine_.findings.Add(std::move(diagnosis));
  if (!goes_on) {
    stopped_ = true;
    Conclude("the launch was stopped: " + message);
  } else if (client != nullptr) {
    Halt(*client, lost ? Client::State::kLost : Client::State::kHalted, message);
  }
}

void Launch::TimeOut(const std::string& cause) {
  if (over_) return;
  std::vector<std::string> causes;
  for (const auto& [number, core] : machine_.cores) {
    for (const Client* client : core->clients) {
      if (!client->active() || client->holder() != nullptr) continue;
      const bool polls = core->scalar.polled_at == machine_.progress;
      causes.push_back(Who(*client) + (client->state == Client::State::kExpected ? " never arrived"
                                       : polls                                   ? " is polling GM"
                                               : " is connected but has fallen silent"));
    }
  }
  if (causes.size() > kNamedClients + 1) {
    causes[kNamedClients] = fmt::format("and {} more", causes.size() - kNamedClients);
    causes.resize(kNamedClients + 1);
  }
  const std::string headline =
      fmt::format("{}{}{}{}", cause.starts_with(kInterrupted) ? "" : "no progress for ", cause,
                  causes.empty() ? "" : ": ", fmt::join(causes, "; "));
  Stop(Diagnose(machine_, FindingKind::kTimeout, headline, ExplainAll(machine_)), nullptr);
}

void Launch::Abort(const std::string& why) {
  if (over_) return;
  stopped_ = true;
  Conclude(why);
}

void Launch::Conclude(const std::string& epitaph) {
  AwaitBytes();
  over_ = true;
  epitaph_ = epitaph;
  if (!stuck_.empty()) {
    // Other cores have run on since each wait stuck, and may have set what it was meant for.
    for (Explanation& wait : stuck_) {
      const Kind kind =
          (*machine_.cores.at(wait.seat.core))[wait.seat.pipe].queue[0].instruction.kind;
      const Explanation now = Explain(machine_, wait.seat);
      if (kind == Kind::kSlot || kind == Kind::kCounter) wait = now;
      wait.near_miss = now.near_miss;
    }
    check::Diagnosis deadlock = Diagnose(machine_, FindingKind::kDeadlock, "", stuck_);
    deadlock.severity = check::Severity::kStop;
    if (!std::exchange(stopped_, true)) epitaph_ = "the launch was stopped: " + Headline(deadlock);
    machine_.findings.Add(std::move(deadlock));
  }
  for (const auto& [number, core] : machine_.cores) {
    Settle(machine_, *core);
    if (!stopped_) ReportLeftovers(*core);
    const Reply aborted{.error = ErrorCode::kAborted, .message = epitaph_};
    for (const Pipe pipe : kPipes) {
      for (Work& work : (*core)[pipe].queue) machine_.Answer(work, aborted);
      for (Running& running : (*core)[pipe].running) machine_.Answer(running.work, aborted);
    }
  }
  for (Client& client : clients_) {
    DropFeed(machine_, client, epitaph_);
    if (client.attaching != 0) {
      machine_.outbox.replies.push_back({client.attaching, ErrorCode::kAborted, epitaph_});
    }
  }
  machine_.checker.Finish(machine_.used_ids, !stopped_);
  for (check::Diagnosis& diagnosis : machine_.findings.diagnoses()) {
    // Earlier waves have reported theirs, but a stopped launch leaves flags up as a matter of
    // course.
    if (stopped_ && diagnosis.kind == FindingKind::kUnconsumedFlag) diagnosis.count = 0;
    if (stopped_ || diagnosis.kind != FindingKind::kRace) continue;
    const std::string near_miss =
        RaceNearMiss(machine_, diagnosis.sites[0].stamp, diagnosis.sites[1].stamp);
    if (!near_miss.empty()) diagnosis.message += "\nnear miss: " + near_miss;
  }
  SettleWarnings(machine_, stopped_);
  for (const auto& [id, allocation] : machine_.gm.allocations()) {
    if (config().wants_footprint) gm_accesses_.Add(*allocation, machine_.sites);
  }
  machine_.runnable.clear();
  machine_.slot_waiters.clear();
  while (!machine_.cores.empty()) machine_.RemoveCore(machine_.cores.begin()->first);
  machine_.gm.EndLaunch();
  reservation_.Set(Footprint(machine_.CountCheckedRanges()));
}

void Launch::FillReport(v1::Report& report) const {
  machine_.findings.Fill(number_, report);
  report.set_stopped(stopped_);
  if (config().wants_footprint) gm_accesses_.Fill(machine_.findings, *report.mutable_footprint());
}

void Launch::HostWrote(Storage& region, Range range) {
  if (over_) return;
  // The host has no place in the launch's order, so what it wrote counts as there from the start.
  machine_.checker.CatchUp(region, range);
  region.shadow.Forget(range);
  machine_.checker.signals().Forget(region.allocation, range);
  machine_.WroteGm(region, range);
}

void Launch::PrepareToFree(const Storage& region) {
  if (over_) return;
  if (!machine_.config.open) throw FailedPrecondition("GM cannot be freed during a launch");
  AwaitBytes();
  for (const auto& [number, core] : machine_.cores) {
    for (const Pipe pipe : kPipes) {
      for (const Work& work : (*core)[pipe].queue) {
        if (std::ranges::find(work.regions, &region) == work.regions.end()) continue;
        throw FailedPrecondition(
            fmt::format("{} is in use by {}", region.name, machine_.NameOf({number, pipe})));
      }
    }
    if (core->scalar.unsettled && core->scalar.unsettled->region == &region)
      Settle(machine_, *core);
  }
  machine_.checker.Forget(region.allocation);
  std::erase_if(machine_.slots,
                [&](const auto& slot) { return slot.first.first == region.allocation; });
}

}  // namespace vnpu::device
