#include "server/record/poll_order.h"

#include <algorithm>

#include "server/device/state/machine.h"

namespace vnpu::record {
namespace {

PipeKey PipeKeyOf(const check::Stamp& stamp) {
  return {stamp.core, static_cast<int>(stamp.pipe())};
}

PipeKey PipeKeyOf(const v1::Recording::Turn& turn) { return {turn.core(), turn.pipe()}; }

void WakeAll(device::Machine& machine, std::set<int>& waiting) {
  for (const int number : std::exchange(waiting, {})) {
    if (const auto core = machine.cores.find(number); core != machine.cores.end()) {
      machine.Wake(*core->second);
    }
  }
}

}  // namespace

bool PollOrderNotes::Admit(device::Machine& /*machine*/, const device::Work& work) {
  Turns& turns = turns_[PipeKeyOf(work.stamp)];
  ++turns.count;
  const bool is_scalar = work.instruction.kind == Kind::kScalar;
  if (!is_scalar || work.extents[0].written)
    turns.numbers.emplace_back(work.stamp.tick, turns.count);
  if (is_scalar) NoteScalar(work);
  return true;
}

void PollOrderNotes::Saw(const check::Stamp& read, const check::Stamp& write) {
  if (read.pipe() == Pipe::S && write.pipe() == Pipe::S) return;
  v1::Recording::Precedence& note = notes_.emplace_back();
  FillTurn(read, *note.mutable_read());
  FillTurn(write, *note.mutable_write());
}

void PollOrderNotes::FillTurn(const check::Stamp& stamp, v1::Recording::Turn& turn) {
  const Turns& turns = turns_[PipeKeyOf(stamp)];
  const auto found = std::ranges::lower_bound(turns.numbers, std::pair(stamp.tick, uint64_t{0}));
  turn.set_core(stamp.core);
  turn.set_pipe(static_cast<v1::Pipe>(stamp.pipe()));
  turn.set_access(found != turns.numbers.end() ? found->second : turns.count);
}

void PollOrderNotes::NoteScalar(const device::Work& work) {
  const Access access{work.stamp.core, ++accesses_[work.stamp.core]};
  const check::Range range = work.RangeOf(0);
  for (int64_t number = range.begin / check::kCacheLineBytes;
       number * check::kCacheLineBytes < range.end; ++number) {
    Line& line = lines_[{work.regions[0]->allocation, number}];
    Note(access, line.write);
    if (work.extents[0].written) {
      for (const Access read : line.reads) Note(access, read);
      line = {.write = access};
    } else if (const auto own = std::ranges::find(line.reads, access.core, &Access::core);
               own != line.reads.end()) {
      *own = access;
    } else {
      line.reads.push_back(access);
    }
  }
}

void PollOrderNotes::Note(Access access, Access earlier) {
  if (earlier.number == 0 || earlier.core == access.core) return;
  uint64_t& latest = latest_noted_[{access.core, earlier.core}];
  if (earlier.number <= latest) return;
  latest = earlier.number;
  v1::Recording::Precedence& note = notes_.emplace_back();
  note.set_core(access.core);
  note.set_access(access.number);
  note.set_earlier_core(earlier.core);
  note.set_earlier_access(earlier.number);
}

PollOrderKeeper::PollOrderKeeper(const LaunchEntries& entries, bool holds_copies) {
  for (const v1::Recording::Precedence* precedence : entries.precedences()) {
    if (!precedence->has_read()) {
      cores_[precedence->core()].precedences.push_back(precedence);
    } else if (holds_copies) {
      pipes_[PipeKeyOf(precedence->read())].seen.emplace(precedence->read().access(),
                                                         &precedence->write());
    }
  }
}

bool PollOrderKeeper::Admit(device::Machine& machine, const device::Work& work) {
  PipeOrder& pipe = pipes_[PipeKeyOf(work.stamp)];
  const bool is_scalar = work.instruction.kind == Kind::kScalar;
  if (!HasItsWrites(pipe, work.stamp.core)) return false;
  if (is_scalar && !AdmitScalar(machine, work.stamp.core)) return false;
  ++pipe.started;
  if (!is_scalar && work.stamp.may_signal) {
    pipe.running.emplace(pipe.started, work.stamp.tick);
  } else {
    WakeAll(machine, pipe.waiting);
  }
  return true;
}

void PollOrderKeeper::Completed(device::Machine& machine, const check::Stamp& copy) {
  PipeOrder& pipe = pipes_[PipeKeyOf(copy)];
  std::erase_if(pipe.running, [&](const auto& each) { return each.second == copy.tick; });
  WakeAll(machine, pipe.waiting);
}

// Whether the writes that the pipe's next access saw have taken effect.
bool PollOrderKeeper::HasItsWrites(PipeOrder& pipe, int core) {
  while (!pipe.seen.empty() && pipe.seen.begin()->first <= pipe.started + 1) {
    const v1::Recording::Turn& write = *pipe.seen.begin()->second;
    PipeOrder& writer = pipes_[PipeKeyOf(write)];
    if (writer.started < write.access() || writer.running.contains(write.access())) {
      writer.waiting.insert(core);
      return false;
    }
    pipe.seen.erase(pipe.seen.begin());
  }
  return true;
}

bool PollOrderKeeper::AdmitScalar(device::Machine& machine, int core) {
  CoreOrder& own = cores_[core];
  while (!own.precedences.empty() && own.precedences.front()->access() <= own.accesses + 1) {
    CoreOrder& other = cores_[own.precedences.front()->earlier_core()];
    if (other.accesses < own.precedences.front()->earlier_access()) {
      other.waiting.insert(core);
      return false;
    }
    own.precedences.pop_front();
  }
  ++own.accesses;
  WakeAll(machine, own.waiting);
  return true;
}

}  // namespace vnpu::record
