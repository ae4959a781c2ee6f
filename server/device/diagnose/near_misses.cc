#include "server/device/diagnose/near_misses.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/isa/names.h"
#include "common/isa/views.h"

namespace vnpu::device {
namespace {

std::string SetBy(const Machine& machine, const Stamp& set, const Work& wait) {
  return fmt::format("set by {}{}", machine.topology.NameOf(set.core),
                     machine.sites.At(set.site, wait.stamp.site));
}

// Whether a queued Wait is there to take the flag.
bool HasWaiter(const Flag& flag, const Core& core) { return core.has_issuer && flag.lead <= 0; }

bool IsPolledBefore(const Storage& region, Range range, const Stamp& access) {
  bool polled = false;
  region.shadow.ForEach(range, [&](Range /*part*/, const check::Shadow::History& history) {
    polled |= std::ranges::any_of(history.reads, [&](const check::Access& read) {
      return read.mode == check::Mode::kPoll && read.core == access.core && read.tick < access.tick;
    });
  });
  return polled;
}

}  // namespace

std::string FlagNearMiss(const Machine& machine, const Core& core, const Work& wait) {
  const FlagView wanted(wait.instruction);
  const auto find = [&](const Core& owner, std::string_view difference,
                        auto differs) -> std::string {
    for (const Flag& flag : owner.flags) {
      if (flag.sets.empty() || HasWaiter(flag, owner) || !differs(flag)) continue;
      return fmt::format("flag {} {} is up ({}); {}", Name(flag.event), flag.id,
                         SetBy(machine, flag.sets.front().origin, wait), difference);
    }
    return "";
  };
  std::string found = find(core, "only the id differs",
                           [&](const Flag& flag) { return flag.event == wanted.event(); });
  if (!found.empty()) return found;
  found = find(core, "the event is reversed", [&](const Flag& flag) {
    return flag.id == wanted.event_id() &&
           flag.event == EventBetween(DestinationOf(wanted.event()), SourceOf(wanted.event()));
  });
  if (!found.empty()) return found;
  for (const auto& [number, other] : machine.cores) {
    found = find(*other, "a flag belongs to one core, so use IBSet and IBWait between cores",
                 [&](const Flag& flag) {
                   return flag.event == wanted.event() && flag.id == wanted.event_id();
                 });
    if (!found.empty()) return found;
  }
  return find(core, "only the event differs",
              [&](const Flag& flag) { return flag.id == wanted.event_id(); });
}

std::string SlotNearMiss(const Machine& machine, const Work& wait) {
  const SlotView wanted(wait.instruction);
  if (wanted.op() != SlotOp::kIBWait) return "";
  for (const auto& [place, slot] : machine.slots) {
    if (slot.changes.empty() || slot.changes.back().op != SlotOp::kIBSet) continue;
    const int64_t workspace = wanted.workspace().offset;
    const bool differs[] = {
        slot.block_idx != wanted.block_idx(), slot.event_id != wanted.event_id(),
        slot.mix != wanted.mix(),
        place.first != wait.regions[0]->allocation || slot.workspace != workspace};
    if (std::ranges::count(differs, true) != 1) continue;
    // A client's own signal on another block's slot is on its way to a peer.
    if (differs[0] && slot.last_set.core == wait.stamp.core &&
        slot.last_set.lane == wait.stamp.lane) {
      continue;
    }
    constexpr std::string_view kNames[] = {"blockIdx", "eventID", "isAIVOnly", "the workspace"};
    return fmt::format("the slot for blockIdx {}, eventID {} holds a signal ({}); only {} differs",
                       slot.block_idx, slot.event_id, SetBy(machine, slot.last_set, wait),
                       kNames[std::ranges::find(differs, true) - differs]);
  }
  return "";
}

std::string CounterNearMiss(const Machine& machine, const Core& core, const Work& wait) {
  for (const auto& [index, counter] : core.counters) {
    if (counter.signals.empty()) continue;
    const int id = index % kMode4Counters;
    return fmt::format("cross-core flag {} is up ({}); {} differs", id,
                       SetBy(machine, counter.signals.front()->senders[0], wait),
                       id == CounterView(wait.instruction).flag_id() ? "only the mode" : "the id");
  }
  return "";
}

std::string RaceNearMiss(const Machine& machine, const Stamp& first, const Stamp& second) {
  if (first.core == second.core) return "";
  for (const auto& [place, slot] : machine.slots) {
    if (slot.changes.empty() || slot.changes.back().op != SlotOp::kIBSet) continue;
    const Stamp& set = slot.last_set;
    const bool comparable = set.in_program_order || set.lane == first.lane;
    if (set.core != first.core || !comparable || set.tick <= first.tick) continue;
    return fmt::format("no IBWait takes the IBSet{} (blockIdx {}, eventID {})",
                       machine.sites.At(set.site, second.site), slot.block_idx, slot.event_id);
  }
  for (const auto& [write, allocation, range] :
       machine.checker.signals().IdleWritesOf(first.core)) {
    const Storage* region = machine.gm.Find(allocation);
    if (region == nullptr || write.tick <= first.tick || !IsPolledBefore(*region, range, second)) {
      continue;
    }
    return fmt::format(
        "{} polls {}, but the write{} leaves it as it was, so the poll does not wait for that",
        machine.topology.NameOf(second.core), region->Describe(range),
        machine.sites.At(write.site, second.site));
  }
  return "";
}

}  // namespace vnpu::device
