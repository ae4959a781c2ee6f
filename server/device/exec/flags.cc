#include "server/device/exec/flags.h"

#include <fmt/core.h>

#include "common/isa/names.h"
#include "common/isa/views.h"

namespace vnpu::device {
namespace {

using check::Diagnosis;
using check::Severity;

Flag& FlagOf(Core& core, const Work& work) {
  const FlagView flag(work.instruction);
  return core.FlagOf(flag.event(), flag.event_id());
}

uint64_t VariantOf(const Flag& flag) { return static_cast<int>(flag.event) * kEventIds + flag.id; }

std::string NameOf(const Flag& flag) { return fmt::format("{} {}", Name(flag.event), flag.id); }

void NameFlag(const Flag& flag, Diagnosis& found) {
  for (Diagnosis::Part& site : found.sites) site.flag = {flag.event, flag.id};
}

[[gnu::cold]] void ReportReservedId(Machine& machine, const Flag& flag, const Stamp& stamp) {
  if (machine.sites[stamp.site].library) return;
  if (Diagnosis* found = machine.findings.Count(FindingKind::kReservedId, Severity::kWarning,
                                                {&stamp, 1}, VariantOf(flag))) {
    found->message =
        fmt::format("flag {} has an id that the toolchain keeps for itself", NameOf(flag));
    NameFlag(flag, *found);
    found->fix = "use an id from 0 to 5, or take one from AllocEventID";
  }
}

void CheckReservedId(Machine& machine, const Flag& flag, const Stamp& stamp) {
  if (flag.id >= kFirstReservedId) ReportReservedId(machine, flag, stamp);
}

[[gnu::cold]] void ReportDoubleSet(Machine& machine, const Flag& flag, const Stamp& second) {
  const Stamp sets[] = {flag.last_set, second};
  const Severity severity = second.in_program_order ? Severity::kError : Severity::kWarning;
  Diagnosis* found =
      machine.findings.Count(FindingKind::kDoubleSet, severity, sets, VariantOf(flag));
  if (found == nullptr) return;
  found->message = fmt::format(
      second.in_program_order
          ? fmt::runtime("flag {} of {} is set twice with no WaitFlag between, which is undefined")
          : fmt::runtime("flag {} of {} is set again, and nothing orders that after the WaitFlag "
                         "for the Set before"),
      NameOf(flag), machine.topology.NameOf(second.core));
  NameFlag(flag, *found);
  found->sites[0].note = "first set here";
  if (machine.sites[sets[0].site].library != machine.sites[second.site].library) {
    found->fix = "take your own flag's id from AllocEventID, since a queue has this one";
    return;
  }
  if (machine.sites[second.site].library) return;
  found->fix = "wait for the first Set before the second, or give the second another id";
  if (machine.sites.ContextOf(second.site) != nullptr) {
    found->fix += " from AllocEventID (FetchEventID reserves none, so it gives the same id twice)";
  }
}

// Counts a Set (+1) or a Wait (-1), and keeps track of the flags whose partner is not yet issued.
void ChangeLead(Core& core, Flag& flag, int64_t change) {
  const auto open = [](int64_t lead) { return lead < 0 || lead > 1 ? 1 : 0; };
  core.open_waits += open(flag.lead + change) - open(flag.lead);
  flag.lead += change;
}

void AddToRecent(Core& core, const Flag& flag, bool sets, const Stamp& stamp) {
  using What = check::RecentSync::What;
  core.recent.Add({stamp.tick, stamp.site, sets ? What::kSet : What::kWait, flag.event,
                   static_cast<uint8_t>(flag.id), stamp.pipe()});
}

}  // namespace

void IssueFlag(Machine& machine, Core& core, const Work& work) {
  const bool sets = FlagView(work.instruction).sets();
  Flag& flag = FlagOf(core, work);
  machine.used_ids.of_event[static_cast<int>(flag.event)] |= 1U << flag.id;
  // A blocking Wait may yet be withdrawn, so it is judged when it completes.
  if (sets || work.call.ticket == 0) CheckReservedId(machine, flag, work.stamp);
  if (!work.stamp.in_program_order) return;

  AddToRecent(core, flag, sets, work.stamp);
  ChangeLead(core, flag, sets ? 1 : -1);
  if (!sets) return;
  if (flag.lead >= 2) ReportDoubleSet(machine, flag, work.stamp);
  flag.last_set = work.stamp;
}

void WithdrawWait(Core& core, const Work& work) {
  if (!work.stamp.in_program_order) return;
  ChangeLead(core, FlagOf(core, work), 1);
}

void CompleteSet(Machine& machine, Core& core, const Work& work, Clock clock) {
  Flag& flag = FlagOf(core, work);
  if (!work.stamp.in_program_order) {
    if (!flag.sets.empty() || (flag.last_wait.tick != 0 && !clock.Covers(flag.last_wait))) {
      ReportDoubleSet(machine, flag, work.stamp);
    }
    flag.last_set = work.stamp;
  }
  if (!flag.sets.empty()) ++core[work.pipe()].held_sets;
  flag.sets.Push({std::move(clock), work.stamp}, machine.signal_room);
}

bool TryWait(Machine& machine, Core& core, const Work& work) {
  Flag& flag = FlagOf(core, work);
  if (flag.sets.empty()) return false;
  if (work.call.ticket != 0) CheckReservedId(machine, flag, work.stamp);
  machine.Receive(core[work.pipe()].clock, flag.sets.front(), work.stamp);
  flag.sets.Pop(machine.signal_room);
  if (!flag.sets.empty()) --core[SourceOf(flag.event)].held_sets;
  flag.last_wait = work.stamp;
  return true;
}

[[gnu::flatten]] bool TryFlagAtOnce(Machine& machine, Core& core, const Instruction& in,
                                    check::SiteId site) {
  const bool sets = in.Is(Kind::kFlag, SyncOp::kSet);
  const FlagView view(in);
  Flag* flag = core.FindFlag(view.event(), view.event_id());
  const bool is_legal = flag != nullptr && (sets || in.Is(Kind::kFlag, SyncOp::kWait)) &&
                        in.flags == 0 && view.event_id() < kFirstReservedId &&
                        machine.chip.Has(Feature::kSetFlag);
  const int raised = sets ? 0 : 1;
  if (!is_legal || flag->lead != raised || std::cmp_not_equal(flag->sets.size(), raised))
    return false;
  const Pipe name = view.pipe();
  PipeState& pipe = core[name];
  if (name == Pipe::S || pipe.lags_issuer || !pipe.queue.empty()) return false;

  pipe.issued = pipe.started = ++core.tick;
  // Copying a stamp that has only just been made would stall, so each is made in its place.
  const auto stamp = [tick = core.tick, number = core.number, site, name,
                      behind = core.open_waits > 0] {
    return Stamp{tick, number, site, name, true, behind};
  };
  AddToRecent(core, *flag, sets, stamp());
  flag->lead = 1 - raised;
  if (sets) {
    Signal& set = flag->sets.PushFirst(machine.signal_room);
    set.clock = pipe.clock;
    set.clock.Advance(name, core.tick);
    set.origin = stamp();
    flag->last_set = stamp();
  } else {
    pipe.clock.Acquire(flag->sets.front().clock);
    flag->sets.Pop(machine.signal_room);
    flag->last_wait = stamp();
  }
  return true;
}

void ReportUnconsumedFlags(Machine& machine, const Core& core) {
  for (const Flag& flag : core.flags) {
    flag.sets.ForEach([&](const Signal& set) {
      if (Diagnosis* found = machine.findings.Count(FindingKind::kUnconsumedFlag, Severity::kError,
                                                    {&set.origin, 1}, VariantOf(flag))) {
        found->message = fmt::format(
            "flag {} of {} is still up when the launch ends, and would pair with a WaitFlag of the "
            "next kernel",
            NameOf(flag), machine.topology.NameOf(core.number));
        NameFlag(flag, *found);
        found->fix = machine.sites[set.origin.site].library
                         ? "if this is an EnQue, give it a DeQue"
                         : fmt::format("put WaitFlag {} before the kernel ends", NameOf(flag));
      }
    });
  }
}

void IssueMutex(Core& core, Work& work) {
  Mutex& mutex = core.mutexes[MutexView(work.instruction).mutex_id()];
  if (work.instruction.Is(Kind::kMutex, SyncOp::kWait)) {
    mutex.locked_by = work.stamp;
    work.turn = mutex.unlocks_issued;
    work.unlocking_pipe = mutex.unlocking_pipe;
  } else {
    mutex.locked_by.reset();
    mutex.unlocking_pipe = work.pipe();
    ++mutex.unlocks_issued;
  }
}

void WithdrawLock(Core& core, const Work& work) {
  core.mutexes[MutexView(work.instruction).mutex_id()].locked_by.reset();
}

void CompleteUnlock(Core& core, const Work& work, Clock clock) {
  Mutex& mutex = core.mutexes[MutexView(work.instruction).mutex_id()];
  mutex.last_unlock = {std::move(clock), work.stamp};
  ++mutex.unlocks_done;
}

bool TryLock(Machine& machine, Core& core, const Work& work) {
  const Mutex& mutex = core.mutexes[MutexView(work.instruction).mutex_id()];
  if (mutex.unlocks_done < work.turn) return false;
  // Two pairs on one pipe are no barrier for it.
  if (work.turn > 0 && mutex.last_unlock.origin.lane != work.stamp.lane) {
    machine.Receive(core[work.pipe()].clock, mutex.last_unlock, work.stamp);
  }
  return true;
}

}  // namespace vnpu::device
