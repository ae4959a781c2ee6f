#include "server/analysis/redundancy/sync_lines.h"
#include "common/isa/views.h"

#include "common/isa/names.h"
#include "server/compute/compute.h"

namespace vnpu::analysis {

int SyncLines::NumberOf(const v1::Site& site, const Instruction& instruction) {
  const check::Site printable = device::SiteOf(site);
  const auto [entry, is_new] =
      numbers_.try_emplace({printable.file, printable.line, printable.text}, size());
  if (is_new) {
    SyncLine& line = lines_.emplace_back(SyncLine{.first = instruction, .partner = size()});
    line.site.set_file(printable.file);
    line.site.set_line(printable.line);
    line.site.set_text(printable.text);
  }
  return entry->second;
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
      clients_.emplace(entry.attach().client(), Client{seat, {entries_, seat.pipe}});
    }
    const auto client = clients_.find(entry.batch().client());
    if (client == clients_.end()) continue;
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
      --budget;
    });
  }
  return next_ < entries_.size();
}

void SyncSurvey::Visit(Client& client, const Instruction& instruction, const v1::Site* site) {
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
  ++use.executions;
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

int SyncSurvey::FreeId(Event event) const {
  for (int id = 0;; ++id) {
    const auto flag = flags_.lower_bound({event, id, 0});
    if (flag == flags_.end() || std::get<0>(flag->first) != event ||
        std::get<1>(flag->first) != id) {
      return id;
    }
  }
}

}  // namespace vnpu::analysis
