#include "server/device/exec/counters.h"

#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "common/isa/views.h"
#include "server/device/exec/barriers.h"

namespace vnpu::device {
namespace {

using check::Diagnosis;
using check::Severity;

struct Route {
  std::vector<int> senders;
  std::vector<int> receivers;
  int counter;
};

std::vector<int> CoresOfKind(const Topology& topology, CoreKind kind, int first, int end) {
  std::vector<int> cores;
  for (int index = first; index < std::min(end, topology.CountOf(kind)); ++index) {
    cores.push_back(*topology.Find(kind, index));
  }
  return cores;
}

std::vector<int> InBlockOf(const Topology& topology, int core, CoreKind kind) {
  // A launch of vector cores alone still runs them in pairs.
  const bool paired = topology.cubes_per_block() == 0;
  const int size = kind == CoreKind::kAic ? 1 : paired ? 2 : topology.vectors_per_block();
  const int group = topology.BlockOf(core) / (paired ? 2 : 1);
  return CoresOfKind(topology, kind, group * size, (group + 1) * size);
}

CoreKind Opposite(CoreKind kind) {
  return kind == CoreKind::kAic ? CoreKind::kAiv : CoreKind::kAic;
}

Route RouteOf(const Topology& topology, const Core& sender, int mode, int id) {
  if (mode == 0 || mode == 1) {
    const std::vector<int> all = mode == 0 ? CoresOfKind(topology, sender.kind, 0, topology.cores())
                                           : InBlockOf(topology, sender.number, CoreKind::kAiv);
    return {all, all, id};
  }
  const std::vector<int> others = InBlockOf(topology, sender.number, Opposite(sender.kind));
  if (mode == 2) return {InBlockOf(topology, sender.number, sender.kind), others, id};
  if (sender.kind == CoreKind::kAic) {
    return {{sender.number}, {others[id / kCounterIds]}, kMode4Counters + id % kCounterIds};
  }
  return {{sender.number},
          others,
          kMode4Counters + id + topology.IndexOf(sender.number) % 2 * kCounterIds};
}

// The counter that the wait would take from now, or the end of the core's counters.
auto RaisedCounter(Core& core, const Instruction& wait) {
  const CounterView flag(wait);
  const auto raised = [&](int index) {
    const auto counter = core.counters.find(index);
    return counter != core.counters.end() && counter->second.signals.empty() ? core.counters.end()
                                                                             : counter;
  };
  const auto shared = flag.mode() == 4 ? core.counters.end() : raised(flag.flag_id());
  return shared == core.counters.end() && flag.mode() >= 4 ? raised(kMode4Counters + flag.flag_id())
                                                           : shared;
}

void CheckOverflow(Machine& machine, const Core& receiver, int index, const JointSignal& signal) {
  const Counter& counter = receiver.counters.at(index);
  const uint64_t earlier = counter.taken + counter.signals.size();
  if (earlier < kCounterMax) return;
  if (counter.signals.size() < kCounterMax &&
      signal.clock.Covers(counter.recent_waits[earlier % kCounterMax])) {
    return;
  }
  if (Diagnosis* found = machine.findings.Count(FindingKind::kFlagOverflow, Severity::kError,
                                                signal.senders, index)) {
    found->message = fmt::format(
        "cross-core flag {} of {} can count past {}: nothing holds its senders back until it has "
        "waited",
        index % kMode4Counters, machine.topology.NameOf(receiver.number), kCounterMax);
    for (Diagnosis::Part& site : found->sites) site.flag = {.id = index % kMode4Counters};
    found->fix = "have the receiver answer with another flag, and the senders wait for that";
  }
}

void ReportUnconsumed(Machine& machine, std::span<const Stamp> sets, int id,
                      const std::string& state) {
  if (Diagnosis* found =
          machine.findings.Count(FindingKind::kUnconsumedFlag, Severity::kError, sets, id)) {
    found->message = fmt::format(
        "cross-core flag {} {} when the launch ends, and would mispair the next kernel", id, state);
    for (Diagnosis::Part& site : found->sites) site.flag = {.id = id};
    found->fix = "give every receiver a CrossCoreWaitFlag, and every sender a Set, for each signal";
  }
}

}  // namespace

std::vector<Senders> SourcesOf(const Machine& machine, const Core& core, const Instruction& wait) {
  const CounterView flag(wait);
  const Topology& topology = machine.topology;
  const bool is_cube = core.kind == CoreKind::kAic;
  const bool is_mix = topology.cores_per_block() > 1;
  std::vector<Senders> sources;
  if (flag.mode() != 4 && flag.flag_id() < kCounterIds) {
    if (is_mix)
      sources.push_back({2, flag.flag_id(), InBlockOf(topology, core.number, Opposite(core.kind))});
    sources.push_back({0, flag.flag_id(), RouteOf(topology, core, 0, flag.flag_id()).senders});
    if (!is_cube)
      sources.push_back({1, flag.flag_id(), RouteOf(topology, core, 1, flag.flag_id()).senders});
  }
  if (flag.mode() >= 4 && machine.chip.Has(Feature::kCrossCoreMode4) &&
      topology.vectors_per_block() == 2) {
    const std::vector<int> others = InBlockOf(topology, core.number, Opposite(core.kind));
    sources.push_back(
        is_cube
            ? Senders{4, flag.flag_id() % kCounterIds, {others[flag.flag_id() / kCounterIds]}}
            : Senders{4, flag.flag_id() + topology.IndexOf(core.number) % 2 * kCounterIds, others});
  }
  return sources;
}

bool HasUnmatchedSet(const Core& core, const Senders& senders) {
  const auto sets = core.unmatched_sets.find({senders.mode, senders.id});
  return sets != core.unmatched_sets.end() && !sets->second.empty();
}

void CompleteCrossCoreSet(Machine& machine, Core& core, const Work& work, Clock clock) {
  const CounterView flag(work.instruction);
  machine.used_ids.cross_core |= 1U << flag.flag_id() % kCounterIds;
  core.unmatched_sets[{flag.mode(), flag.flag_id()}].Push({std::move(clock), work.stamp},
                                                          machine.signal_room);

  const Route route = RouteOf(machine.topology, core, flag.mode(), flag.flag_id());
  const auto sets_of = [&](int sender) -> SignalQueue<Signal>& {
    return machine.cores.at(sender)->unmatched_sets[{flag.mode(), flag.flag_id()}];
  };
  if (std::ranges::any_of(route.senders, [&](int sender) { return sets_of(sender).empty(); }))
    return;

  const auto joint = std::make_shared<JointSignal>();
  for (const int sender : route.senders) {
    SignalQueue<Signal>& sets = sets_of(sender);
    joint->clock.Acquire(sets.front().clock);
    joint->senders.push_back(sets.front().origin);
    sets.Pop(machine.signal_room);
  }
  for (const int number : route.receivers) {
    Core& receiver = *machine.cores.at(number);
    Counter& counter = receiver.counters[route.counter];
    CheckOverflow(machine, receiver, route.counter, *joint);
    counter.signals.Push(joint, machine.signal_room);
    machine.Wake(receiver);
  }
}

bool TryCrossCoreWait(Machine& machine, Core& core, const Work& work) {
  const auto raised = RaisedCounter(core, work.instruction);
  if (raised == core.counters.end()) return false;
  Counter& counter = raised->second;
  Clock& clock = core[work.pipe()].clock;
  clock.Acquire(counter.signals.front()->clock);
  if (work.stamp.lane == check::kIssuerLane) clock.Advance(check::kIssuerLane, work.stamp.tick);
  if (machine.observer != nullptr) {
    for (const Stamp& set : counter.signals.front()->senders) {
      machine.observer->Signalled(set, work.stamp);
    }
  }
  counter.signals.Pop(machine.signal_room);
  counter.recent_waits[counter.taken++ % kCounterMax] = work.stamp;
  return true;
}

void ReportUnconsumedSignals(Machine& machine, const Core& core) {
  const std::string name = machine.topology.NameOf(core.number);
  for (const auto& entry : core.counters) {
    entry.second.signals.ForEach([&](const std::shared_ptr<const JointSignal>& signal) {
      ReportUnconsumed(machine, signal->senders, entry.first % kMode4Counters,
                       fmt::format("of {} is still up", name));
    });
  }
  for (const auto& entry : core.unmatched_sets) {
    entry.second.ForEach([&](const Signal& set) {
      ReportUnconsumed(machine, {&set.origin, 1}, entry.first.second,
                       fmt::format("has been set by {} but not by all senders of mode {}", name,
                                   entry.first.first));
    });
  }
}

bool TakesPart(const Core& other, const Core& core, const Instruction& sync_all) {
  return sync_all.Has(kMix) || other.kind == core.kind;
}

bool IsAt(const Machine& machine, const Core& core, const Instruction& sync_all) {
  const std::deque<Work>& queue = core[Pipe::S].queue;
  if (queue.empty() || queue.front().met) return false;
  const Instruction& next = queue.front().instruction;
  // With one kind of core, both forms meet the same cores.
  return next.Is(Kind::kCounter, CounterOp::kSyncAll) &&
         (next.Has(kMix) == sync_all.Has(kMix) || machine.topology.cores_per_block() == 1);
}

bool TrySyncAll(Machine& machine, Core& core, Work& work) {
  if (!work.met) {
    if (!BarrierIsClear(core, work)) return false;
    std::vector<std::pair<Core*, Work*>> arrivals;
    // Cores tend to arrive in ascending order, so the last is the likeliest to be missing.
    for (auto entry = machine.cores.rbegin(); entry != machine.cores.rend(); ++entry) {
      Core& other = *entry->second;
      if (&other == &core || !TakesPart(other, core, work.instruction)) continue;
      if (!IsAt(machine, other, work.instruction)) return false;
      Work& theirs = other[Pipe::S].queue.front();
      if (!BarrierIsClear(other, theirs)) return false;
      arrivals.emplace_back(&other, &theirs);
    }
    arrivals.emplace_back(&core, &work);

    Signal all{Clock(), work.stamp};
    for (const auto& [other, theirs] : arrivals) all.clock.Acquire(BehindBarrier(*other, *theirs));
    std::ranges::reverse(arrivals);
    for (const auto& [other, theirs] : arrivals) {
      machine.Receive((*other)[Pipe::S].clock, all, theirs->stamp);
      theirs->met = true;
      machine.Wake(*other);
    }
  }
  return true;
}

}  // namespace vnpu::device
