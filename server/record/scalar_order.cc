#include "server/record/scalar_order.h"

#include <algorithm>

#include "server/device/state/machine.h"

namespace vnpu::record {

bool ScalarOrderNotes::Admit(device::Machine& /*machine*/, const device::Work& work) {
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
  return true;
}

void ScalarOrderNotes::Note(Access access, Access earlier) {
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

ScalarOrderKeeper::ScalarOrderKeeper(const LaunchEntries& entries) {
  for (const v1::Recording::Precedence* precedence : entries.precedences()) {
    cores_[precedence->core()].precedences.push_back(precedence);
  }
}

bool ScalarOrderKeeper::Admit(device::Machine& machine, const device::Work& work) {
  CoreOrder& own = cores_[work.stamp.core];
  while (!own.precedences.empty() && own.precedences.front()->access() <= own.accesses + 1) {
    CoreOrder& other = cores_[own.precedences.front()->earlier_core()];
    if (other.accesses < own.precedences.front()->earlier_access()) {
      other.waiting.insert(work.stamp.core);
      return false;
    }
    own.precedences.pop_front();
  }
  ++own.accesses;
  for (const int number : std::exchange(own.waiting, {})) {
    if (const auto core = machine.cores.find(number); core != machine.cores.end()) {
      machine.Wake(*core->second);
    }
  }
  return true;
}

}  // namespace vnpu::record
