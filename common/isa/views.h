// Typed views of instructions. An Instruction's fields are shared by all kinds; a view gives them
// the names and types that they have in one kind. Rows with arguments use ArgumentsOf instead.
#pragma once

#include <cstdint>

#include "vnpu/detail/instruction.h"
#include "vnpu/detail/vector_op.h"

namespace vnpu {

// Further meanings of a bit of `flags`. They only add checks, so a first-level server may ignore
// it.
//   Copy: the padding is unspecified.
//   ReduceSum, ReduceMax, ReduceMin: so is the scratch operand, of the size that the manual asks
//   for. Select, AddDeqRelu: it keeps scratch data at the top of UB, as the vendor's library does.
inline constexpr uint8_t kSpoils = kContinues;
//   Fault: it is an error that does not stop the launch.
inline constexpr uint8_t kGoesOn = kContinues;

constexpr bool IsFullReduction(VectorOp op) {
  return op >= VectorOp::kReduceSum && op <= VectorOp::kReduceMin;
}

class InstructionView {
 public:
  // `instruction` must outlive the view.
  explicit InstructionView(const Instruction& instruction) : in_(instruction) {}

 protected:
  const Instruction& in() const { return in_; }

 private:
  const Instruction& in_;
};

// SetFlag and WaitFlag.
struct FlagView : InstructionView {
  using InstructionView::InstructionView;

  bool sets() const { return static_cast<SyncOp>(in().op) == SyncOp::kSet; }
  Event event() const { return in().event; }
  int event_id() const { return in().id; }
  Pipe pipe() const { return sets() ? SourceOf(event()) : DestinationOf(event()); }
};

struct BarrierView : InstructionView {
  using InstructionView::InstructionView;

  bool is_scalar_fence() const { return static_cast<BarrierOp>(in().op) != BarrierOp::kPipe; }
  Pipe pipe() const { return in().pipe; }
};

// IBSet, IBWait, the soft SyncAll, and the steps of the library's other loops over GM.
struct SlotView : InstructionView {
  using InstructionView::InstructionView;

  SlotOp op() const { return static_cast<SlotOp>(in().op); }
  bool mix() const { return in().Has(kMix); }
  const Operand& workspace() const { return in().operands[0]; }
  const Operand& ub_workspace() const { return in().operands[1]; }

  bool is_ib() const { return op() == SlotOp::kIBSet || op() == SlotOp::kIBWait; }
  // Of IBSet and IBWait.
  int32_t block_idx() const { return in().index; }
  int32_t event_id() const { return in().id; }
  // Of the soft SyncAll; 0 means all.
  int64_t used_cores() const { return in().count; }
  // Of the others.
  int32_t first_slot() const { return in().index; }
  int64_t slot_count() const { return in().count; }
  int32_t value() const { return static_cast<int32_t>(in().scalar); }
};

// CrossCoreSetFlag, CrossCoreWaitFlag and the hard SyncAll.
struct CounterView : InstructionView {
  using InstructionView::InstructionView;

  CounterOp op() const { return static_cast<CounterOp>(in().op); }
  bool mix() const { return in().Has(kMix); }
  int mode() const { return in().mode; }  // A wait's may be kAnyMode.
  Pipe pipe() const { return in().pipe; }
  int flag_id() const { return in().id; }
};

struct MutexView : InstructionView {
  using InstructionView::InstructionView;

  bool locks() const { return static_cast<SyncOp>(in().op) == SyncOp::kWait; }
  Pipe pipe() const { return in().pipe; }
  int mutex_id() const { return in().id; }
};

struct CopyView : InstructionView {
  using InstructionView::InstructionView;

  const Operand& destination() const { return in().operands[0]; }
  const Operand& source() const { return in().operands[1]; }
  int64_t pieces() const { return in().repeat; }
  int64_t piece_bytes() const { return in().count; }
  Atomic atomic() const { return static_cast<Atomic>(in().op); }
  Padding padding() const { return static_cast<Padding>(in().mode); }
  int pad_before() const { return in().pad_before; }
  int pad_after() const { return in().pad_after; }
  uint64_t pad_bits() const { return in().scalar; }
};

// GetValue and SetValue.
struct ScalarView : InstructionView {
  using InstructionView::InstructionView;

  AccessOp op() const { return static_cast<AccessOp>(in().op); }
  const Operand& element() const { return in().operands[0]; }
  bool cached() const { return !in().Has(kUncached); }
  uint64_t written_bits() const { return in().scalar; }
  // A read also returns up to so many bytes from the element on, to spare later round trips.
  int64_t read_ahead() const { return in().count; }
};

struct AccessView : InstructionView {
  using InstructionView::InstructionView;

  AccessOp op() const { return static_cast<AccessOp>(in().op); }
  Pipe pipe() const { return in().pipe; }
  const Operand& start() const { return in().operands[0]; }
  int64_t bytes() const { return in().count; }
};

}  // namespace vnpu
