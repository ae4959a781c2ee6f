#include "server/device/exec/slots.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "common/isa/describe.h"
#include "common/isa/views.h"
#include "server/device/exec/barriers.h"

namespace vnpu::device {
namespace {

using check::Diagnosis;
using check::Mode;
using check::Severity;

// A waiter that lags by more rounds than this is ordered after a later round than its own.
constexpr size_t kRememberedChanges = 16;
// An instruction costs one more unit of the budget for this many slots.
constexpr int64_t kSlotsPerUnit = 8;

int32_t WrappingSum(int32_t a, int64_t b) {
  return static_cast<int32_t>(static_cast<uint64_t>(a) + static_cast<uint64_t>(b));
}

// One attempt at a slot instruction whose barrier is clear.
class SlotStep {
 public:
  SlotStep(Machine& machine, Core& core, const Work& work)
      : machine_(machine), core_(core), work_(work) {
    // AwaitGm does this only if work is deferred, and the shadow must not depend on that.
    workspace_.shadow.StopLogging();
    machine.deferred.AwaitGm(workspace_, range_, /*to_write=*/true);
  }

  // IBSet and IBWait change nothing until they can complete.
  bool TryExchange(int32_t from, int32_t to) {
    if (Value(range_.begin) != from) return Watch();
    Start();
    CheckExchange();
    Slot& slot = SlotAt(range_.begin);
    const SlotOp partner = op_ == SlotOp::kIBSet ? SlotOp::kIBWait : SlotOp::kIBSet;
    Clock& clock = PassBarrier();
    if (!slot.changes.empty() && slot.changes.back().op == partner) {
      machine_.Receive(clock, slot.changes.back(), work_.stamp);
    }
    if (op_ == SlotOp::kIBSet) {
      slot.block_idx = view_.block_idx();
      slot.event_id = view_.event_id();
      slot.mix = view_.mix();
      slot.workspace = view_.workspace().offset;
    }
    slot.changes.clear();
    Signal(range_.begin, to);
    return Finish();
  }

  bool Store() {
    Start();
    for (int64_t at = range_.begin; at < range_.end; at += kSlotBytes) {
      if (op_ == SlotOp::kAdd) CheckClean(at);
      Touch({at, at + kSlotBytes}, Mode::kSlotWrite);
      Signal(at, WrappingSum(op_ == SlotOp::kAdd ? Value(at) : 0, Wanted()));
    }
    PassBarrier();
    return Finish();
  }

  bool TryAwait() {
    for (int64_t at = range_.begin; at < range_.end; at += kSlotBytes) {
      if (op_ == SlotOp::kAwaitEqual ? Value(at) != Wanted() : Value(at) < Wanted()) return Watch();
    }
    Start();
    CheckAwait();
    return Gather(range_, Wanted());
  }

  bool TrySyncAll(int64_t& round) {
    const int64_t own = OwnOffset();
    if (round == 0) {
      Start();
      CheckClean(own);
      Touch({own, own + kSlotBytes}, Mode::kSlotWrite);
      Signal(own, WrappingSum(Value(own), 1));
      round = std::max(Value(own), 1);
      machine_.checker.Conclude(core_.recent);
    } else if (round == 1 && Value(own) == 0) {
      // The library repeats its first signal, so that kernels may zero the workspace themselves.
      Write(own, 1);
    }
    if (!AllHaveArrived(machine_, work_)) return Watch();
    const Range counted{range_.begin, range_.begin + Participants(machine_, in_) * kSlotBytes};
    Start();
    if (round != 1 || !IsZeroedByAll(counted)) {
      Touch(counted, Mode::kSlotRead);
      return Gather(counted, round);
    }
    // Only its last look at the slots counts, and that comes after every core's zeroing.
    Receive(start_, counted, round);
    Touch(counted, Mode::kSlotRead);
    PassBarrier();
    return Finish();
  }

  void TakeBackArrival() {
    const int64_t own = OwnOffset();
    Write(own, WrappingSum(Value(own), -1));
    if (!SlotAt(own).changes.empty()) SlotAt(own).changes.pop_back();
  }

  void CheckStuck() {
    Start();
    if (op_ == SlotOp::kIBSet || op_ == SlotOp::kIBWait) {
      CheckExchange();
    } else if (op_ != SlotOp::kSyncAll) {
      CheckAwait();
    }
    machine_.checker.Conclude(core_.recent);
  }

 private:
  int32_t Value(int64_t offset) const { return ValueAt(machine_, workspace_, offset); }
  int32_t Wanted() const { return view_.value(); }
  int64_t OwnOffset() const { return range_.begin + OwnSlot(machine_, core_, in_) * kSlotBytes; }
  Slot& SlotAt(int64_t offset) {
    if (std::exchange(last_offset_, offset) != offset) {
      last_slot_ = &machine_.slots[{workspace_.allocation, offset}];
    }
    return *last_slot_;
  }

  std::string ClientOf(const Stamp& call) const {
    return machine_.NameOf({call.core, call.in_program_order ? Pipe::kNone : call.lane});
  }

  void Start() { start_ = BehindBarrier(core_, work_); }

  // The closing barrier; returns the clock of what follows.
  Clock& PassBarrier() {
    Clock& clock = core_[work_.pipe()].clock;
    clock = start_;
    clock.Advance(work_.stamp.lane, work_.stamp.tick);
    return clock;
  }

  bool Watch() {
    PipeState& pipe = core_[work_.pipe()];
    if (!pipe.watches_slots) {
      machine_.slot_waiters.push_back({&core_, work_.pipe(), &workspace_, range_});
    }
    pipe.watches_slots = true;
    return false;
  }

  void Touch(Range range, Mode mode) {
    machine_.checker.Touch(workspace_, range, mode, {work_.stamp, start_, false});
  }

  void Write(int64_t offset, int32_t value) {
    machine_.checker.CatchUp(workspace_, {offset, offset + kSlotBytes});
    std::memcpy(&workspace_.bytes[offset], &value, sizeof value);
    machine_.WroteGm(workspace_, {offset, offset + kSlotBytes});
  }

  void Signal(int64_t offset, int32_t value) {
    std::vector<Slot::Change>& changes = SlotAt(offset).changes;
    Clock clock = start_;
    clock.Advance(work_.stamp.lane, work_.stamp.tick);
    if (!changes.empty() && changes.back().value >= value) changes.clear();
    // Whoever sees a sum is ordered after all who added to it.
    if (!changes.empty() && op_ != SlotOp::kStore) clock.Acquire(changes.back().clock);
    if (changes.size() == kRememberedChanges) changes.erase(changes.begin());
    changes.push_back({{std::move(clock), work_.stamp}, value, op_});
    Write(offset, value);
  }

  bool IsZeroedByAll(Range slots) {
    std::vector<Stamp> arrivals;
    for (int64_t at = slots.begin; at < slots.end; at += kSlotBytes) {
      if (SlotAt(at).changes.empty()) return false;
      arrivals.push_back(SlotAt(at).changes.front().origin);
    }
    return SlotAt(slots.begin).zeroed_by_all |=
           machine_.checker.ExcuseZeroing(workspace_, slots, arrivals);
  }

  // Completes a wait.
  bool Gather(Range slots, int64_t value) {
    Receive(PassBarrier(), slots, value);
    return Finish();
  }

  // Takes the signal that brought each slot up to `value`.
  void Receive(Clock& clock, Range slots, int64_t value) {
    for (int64_t at = slots.begin; at < slots.end; at += kSlotBytes) {
      const std::vector<Slot::Change>& changes = SlotAt(at).changes;
      if (changes.empty()) continue;
      const auto change = std::ranges::lower_bound(changes, value, {}, &Slot::Change::value);
      machine_.Receive(clock, change == changes.end() ? changes.back() : *change, work_.stamp);
    }
  }

  bool Finish() {
    machine_.budget -= range_.size() / (kSlotsPerUnit * kSlotBytes);
    if (Storage* ub = work_.regions[1]; ub != nullptr && !range_.empty()) {
      machine_.deferred.AwaitCore(core_.number);
      machine_.checker.Touch(*ub, work_.RangeOf(1), Mode::kWrite, {work_.stamp, start_, false});
      std::memcpy(&ub->bytes[work_.extents[1].begin], &workspace_.bytes[range_.begin], kSlotBytes);
    }
    machine_.checker.Conclude(core_.recent);
    return true;
  }

  void CheckExchange() {
    CheckClean(range_.begin);
    CheckContention();
    Touch(range_, Mode::kSlotWrite);
  }

  void CheckAwait() {
    for (int64_t at = range_.begin; at < range_.end; at += kSlotBytes) CheckClean(at);
    Touch(range_, Mode::kSlotRead);
  }

  void CheckClean(int64_t offset) {
    const Range word{offset, offset + 4};
    bool ours = false;
    machine_.checker.CatchUp(workspace_, word);
    workspace_.shadow.ForEach(word, [&](Range /*part*/, const check::Shadow::History& history) {
      ours |= history.written();
    });
    const bool unwritten = !ours && !workspace_.FirstUnwritten(word).empty();
    if (ours || (!unwritten && Value(offset) == 0)) return;
    if (Diagnosis* found = machine_.findings.Count(FindingKind::kDirtyWorkspace, Severity::kError,
                                                   {&work_.stamp, 1}, offset)) {
      found->bytes = workspace_.Locate({offset, offset + kSlotBytes});
      found->message = fmt::format(
          "{} uses the slot {}, which {}", Describe(in_), found->bytes->Describe(),
          unwritten ? "was never initialised"
                    : fmt::format("holds a {} that this launch did not put there", Value(offset)));
      found->fix = "zero the workspace before the launch";
    }
  }

  void CheckContention() {
    Slot& slot = SlotAt(range_.begin);
    Stamp& last = op_ == SlotOp::kIBSet ? slot.last_set : slot.last_wait;
    const Stamp both[] = {std::exchange(last, work_.stamp), work_.stamp};
    const bool one_client = both[0].core == both[1].core && both[0].lane == both[1].lane;
    if (both[0].tick == 0 || one_client || start_.Covers(both[0])) return;
    if (Diagnosis* found = machine_.findings.Count(FindingKind::kSlotContention, Severity::kError,
                                                   both, range_.begin)) {
      found->bytes = workspace_.Locate(range_);
      found->message = fmt::format(
          "{} and {} may be in {} at the same time; on the hardware {}", ClientOf(both[0]),
          ClientOf(both[1]), Describe(in_),
          op_ == SlotOp::kIBSet ? "their signals can merge into one" : "both can take one signal");
      found->sites[0].note = "the other is here";
      found->fix = "give each pair of setter and waiter a blockIdx and eventID of its own";
    }
  }

  Machine& machine_;
  Core& core_;
  const Work& work_;
  const Instruction& in_ = work_.instruction;
  const SlotView view_{in_};
  const SlotOp op_ = view_.op();
  Storage& workspace_ = *work_.regions[0];
  const Range range_ = work_.RangeOf(0);
  Clock start_;
  int64_t last_offset_ = -1;
  Slot* last_slot_ = nullptr;
};

}  // namespace

int32_t ValueAt(const Machine& machine, Storage& workspace, int64_t offset) {
  int32_t value = 0;
  machine.deferred.AwaitGm(workspace, {offset, offset + kSlotBytes}, /*to_write=*/false);
  std::memcpy(&value, &workspace.bytes[offset], sizeof value);
  return value;
}

int64_t Participants(const Machine& machine, const Instruction& sync_all) {
  if (SlotView(sync_all).used_cores() > 0) return SlotView(sync_all).used_cores();
  return sync_all.Has(kMix) ? machine.topology.CountOf(CoreKind::kAiv) : machine.topology.blocks();
}

int64_t OwnSlot(const Machine& machine, const Core& core, const Instruction& sync_all) {
  return sync_all.Has(kMix) ? machine.topology.IndexOf(core.number)
                            : machine.topology.BlockOf(core.number);
}

bool AllHaveArrived(const Machine& machine, const Work& work) {
  if (!work.instruction.Is(Kind::kSlot, SlotOp::kSyncAll) || work.turn == 0) return false;
  const int64_t participants = Participants(machine, work.instruction);
  int64_t sum = 0;
  for (int64_t slot = 0; slot < participants; ++slot) {
    sum += ValueAt(machine, *work.regions[0], work.extents[0].begin + slot * kSlotBytes);
  }
  return work.met || sum >= work.turn * participants;
}

bool TrySlot(Machine& machine, Core& core, Work& work) {
  if (!BarrierIsClear(core, work)) return false;
  SlotStep step(machine, core, work);
  switch (SlotView(work.instruction).op()) {
    case SlotOp::kIBSet:
      return step.TryExchange(0, 1);
    case SlotOp::kIBWait:
      return step.TryExchange(1, 0);
    case SlotOp::kSyncAll:
      return step.TrySyncAll(work.turn);
    case SlotOp::kStore:
    case SlotOp::kAdd:
      return step.Store();
    default:
      return step.TryAwait();
  }
}

void WithdrawSlot(Machine& machine, Core& core, const Work& work) {
  // The next instruction of the pipe may watch other slots.
  std::erase_if(machine.slot_waiters, [&](const Machine::SlotWaiter& waiter) {
    return waiter.core == &core && waiter.pipe == work.pipe();
  });
  core[work.pipe()].watches_slots = false;
  if (work.turn != 0 && !AllHaveArrived(machine, work)) {
    SlotStep(machine, core, work).TakeBackArrival();
  }
}

void JudgeStuckSlot(Machine& machine, Core& core, const Work& work) {
  if (BarrierIsClear(core, work)) SlotStep(machine, core, work).CheckStuck();
}

}  // namespace vnpu::device
