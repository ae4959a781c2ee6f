#include "server/analysis/redundancy/sync_lines.h"

#include <algorithm>
#include <utility>

#include "common/isa/names.h"
#include "common/isa/views.h"
#include "server/compute/compute.h"
#include "server/device/exec/barriers.h"
#include "server/device/exec/l0c_order.h"

namespace vnpu::analysis {
namespace {

bool IsScalarAccess(const Instruction& instruction) {
  return instruction.kind == Kind::kScalar ||
         (instruction.kind == Kind::kAccess && AccessView(instruction).pipe() == Pipe::S);
}

}  // namespace

int SyncLines::NumberOf(const v1::Site& site, const Instruction& instruction) {
  const check::Site printable = device::SiteOf(site);
  const auto [entry, is_new] =
      numbers_.try_emplace({printable.file, printable.line, printable.text}, size());
  if (is_new) {
    SyncLine& line =
        lines_.emplace_back(SyncLine{.first = instruction, .partner = size(), .next = size()});
    line.site.set_file(printable.file);
    line.site.set_line(printable.line);
    line.site.set_text(printable.text);
  }
  return entry->second;
}

void SyncLines::Join(int a, int b) {
  if (GroupOf(a) == GroupOf(b)) return;
  lines_[GroupOf(a)].partner = GroupOf(b);
  std::swap(lines_[a].next, lines_[b].next);
}

Group SyncLines::MembersOf(int line) const {
  Group members = {line};
  while (lines_[members.back()].next != line) members.push_back(lines_[members.back()].next);
  std::ranges::sort(members);
  return members;
}

int SyncLines::GroupOf(int line) {
  while (lines_[line].partner != line) {
    line = lines_[line].partner = lines_[lines_[line].partner].partner;
  }
  return line;
}

bool SyncSurvey::Step(int64_t budget) {
  for (; next_ < entries_.size() && budget > 0; ++next_, --budget) {
    const record::Entry& entry = entries_[next_];
    if (entry.has_attach()) {
      const device::Seat seat = config_.SeatOf(record::RoleOf(entry.attach().role()));
      const uint64_t number = entry.attach().client();
      clients_.emplace(number, Client{number, seat, {entries_, seat.pipe}});
      is_plain_ &= seat.pipe == Pipe::kNone;
    }
    is_plain_ &= !entry.has_write() && !entry.has_withdrawn();
    const auto client = clients_.find(entry.batch().client());
    if (client == clients_.end()) continue;
    client->second.batch_at[client->second.position] = &entry.batch();
    client->second.batches.Read(entry.batch(), [&](const Instruction& instruction,
                                                   const v1::Site* site, bool withdrawn) {
      const bool has_line = record::IsFlagOrPipeBarrier(instruction);
      if (!withdrawn) {
        Visit(client->second, instruction, site);
      } else if (const int line = has_line ? LineOf(client->second, instruction, site) : kNoLine;
                 line != kNoLine) {
        // Its client acts on whether it times out.
        lines_[line].kept = true;
      }
      ++client->second.position;
      ++instructions_;
      --budget;
    });
  }
  return next_ < entries_.size();
}

bool SyncSurvey::IsPlain(const Instruction& instruction) const {
  if (IsScalarAccess(instruction)) return !config_.autosync;
  // These hold a pipe and not the issuer, and so may wait for what comes later in the program.
  if (instruction.Is(Kind::kCounter, CounterOp::kWait)) {
    return !config_.chip.Has(Feature::kCrossCoreMode4);
  }
  return instruction.kind != Kind::kMutex && !device::IsWithinBlock(instruction) &&
         !(instruction.kind == Kind::kCube && device::UsesUnitFlags(instruction));
}

void SyncSurvey::Visit(Client& client, const Instruction& instruction, const v1::Site* site) {
  is_plain_ = is_plain_ && IsPlain(instruction);
  has_scalar_accesses_ |= IsScalarAccess(instruction);
  if (instruction.kind == Kind::kVector) {
    // The checker follows memory and not registers, so it cannot vouch for what guards them.
    if (compute::ReadsRegisters(instruction)) {
      for (const int line : client.since_vector) lines_[line].kept = true;
    }
    client.since_vector.clear();
  }
  if (!record::IsFlagOrPipeBarrier(instruction)) return;
  const int line = LineOf(client, instruction, site);
  if (instruction.kind == Kind::kFlag) Pair(client.seat.core, instruction, line);
  if (line != kNoLine) client.since_vector.push_back(line);
}

int SyncSurvey::LineOf(const Client& client, const Instruction& instruction, const v1::Site* site) {
  if (site == nullptr || site->line() == 0 || site->library()) return kNoLine;
  const auto [known, is_new] = lines_by_site_.try_emplace(site);
  if (is_new) known->second = lines_.NumberOf(*site, instruction);
  SyncLine& line = lines_[known->second];
  Use& use = uses_[known->second];
  if (++use.executions == 1) {
    use.client = client.number;
    use.position = client.position;
  }
  if (is_new) use.sites.push_back(site);

  const auto form = [](const Instruction& in) {
    return std::tie(in.kind, in.op, in.pipe, in.event, in.id);
  };
  line.varies |= form(instruction) != form(line.first);
  if (line.site.core().empty()) {
    const Pipe pipe = instruction.kind == Kind::kBarrier ? BarrierView(instruction).pipe()
                                                         : FlagView(instruction).pipe();
    line.site.set_core(config_.topology.NameOf(client.seat.core));
    line.site.set_pipe(std::string(Name(pipe == Pipe::ALL ? Pipe::S : pipe)));
  }
  return known->second;
}

void SyncSurvey::Pair(int core, const Instruction& flag, int line) {
  Unpaired& unpaired = flags_[{FlagView(flag).event(), FlagView(flag).event_id(), core}];
  if (unpaired.lines.empty() || unpaired.op == flag.op) {
    is_plain_ &= unpaired.lines.empty() && flag.Is(Kind::kFlag, SyncOp::kSet);
    unpaired.op = flag.op;
    unpaired.lines.push_back(line);
    return;
  }
  const int other = unpaired.lines.front();
  unpaired.lines.pop_front();
  if (line != kNoLine && other != kNoLine) {
    lines_.Join(line, other);
  } else if (line != other) {
    lines_[std::max(line, other)].kept = true;
  }
}

bool SyncSurvey::HasFlag(Event event, int id) const {
  const auto flag = flags_.lower_bound({event, id, 0});
  return flag != flags_.end() && std::get<0>(flag->first) == event &&
         std::get<1>(flag->first) == id;
}

int SyncSurvey::FreeId(Event event) const {
  int id = 0;
  while (HasFlag(event, id)) ++id;
  return id;
}

Edits SyncSurvey::EditsOf(const Group& group, const Replacement& replacement) const {
  Edits edits;
  for (const int line : group) {
    const auto use = uses_.find(line);
    if (use == uses_.end()) continue;
    for (const v1::Site* site : use->second.sites) edits[site] = &replacement;
  }
  return edits;
}

bool SyncSurvey::StaysPlainWithAdviceFor(const SyncLine& line) const {
  if (!line.advised || line.advised->empty()) return true;
  return !line.varies && std::ranges::none_of(*line.advised, [&](const Instruction& part) {
    return part.kind == Kind::kFlag && HasFlag(FlagView(part).event(), FlagView(part).event_id());
  });
}

SyncSurvey::Stretch SyncSurvey::Around(const Group& group, int64_t margin) const {
  std::optional<Stretch> stretch;
  for (const int line : group) {
    const auto use = uses_.find(line);
    if (use == uses_.end()) continue;
    const int64_t position = use->second.position;
    if (!stretch) stretch = {use->second.client, position, position};
    if (use->second.client != stretch->client) continue;
    stretch->begin = std::min(stretch->begin, position - margin);
    stretch->end = std::max(stretch->end, position + 1 + margin);
  }
  return {stretch->client, std::max<int64_t>(stretch->begin, 0),
          std::min(stretch->end, clients_.at(stretch->client).position)};
}

void SyncSurvey::Read(const Stretch& stretch, const ClientBatches::Visit& visit) const {
  const Client& client = clients_.at(stretch.client);
  for (auto batch = std::prev(client.batch_at.upper_bound(stretch.begin));
       batch != client.batch_at.end() && batch->first < stretch.end; ++batch) {
    int64_t position = batch->first;
    client.batches.ReadAgain(
        *batch->second, [&](const Instruction& instruction, const v1::Site* site, bool withdrawn) {
          if (position >= stretch.begin && position < stretch.end)
            visit(instruction, site, withdrawn);
          ++position;
        });
  }
}

CoreKind SyncSurvey::KindOf(const Stretch& stretch) const {
  return config_.topology.KindOf(clients_.at(stretch.client).seat.core);
}

PipeSet SyncSurvey::PipesThatMayClash(const Stretch& stretch) const {
  PipeSet pipes;
  for (const Pipe pipe : kPipes) {
    const bool has_accesses = pipe != Pipe::S || has_scalar_accesses_;
    if (has_accesses && config_.chip.PipesOf(KindOf(stretch)).Has(pipe)) pipes.Add(pipe);
  }
  return pipes;
}

}  // namespace vnpu::analysis
