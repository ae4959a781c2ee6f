#include <cstdint>

#include "client/ascendc/kernel/kernel_core.h"
#include "vnpu/ascendc/builtins/vector_forms.h"
#include "vnpu/ascendc/vector.h"

namespace vnpu::ascendc {
namespace {

struct LastCompression {
  int64_t lanes_kept = 0;
};

Operand OperandOf(const Strided& operand, const Caller& caller) {
  if (!operand.present) return {};
  return LocalOperand(Memory::UB, operand.address, operand.type, caller);
}

// An instruction with two strided sources has only 8 bits for each stride.
int64_t MostStride(const VectorWork& work) {
  using enum VectorOp;
  const bool takes_table = work.op == kGather || work.op == kGatherb || work.op == kRequantise;
  return work.operands[2].present && !takes_table ? UINT8_MAX : UINT16_MAX;
}

VectorCall CallOf(const VectorWork& work, const Caller& caller) {
  VectorCall call(work.op, caller.line);
  for (const Strided& operand : work.operands) {
    CheckField(caller, "a block stride", operand.block_stride, MostStride(work));
    CheckField(caller, "a repeat stride", operand.repeat_stride, MostStride(work));
    call.With(OperandOf(operand, caller), operand.block_stride, operand.repeat_stride);
  }
  call.Mode(work.mode).Scalar(work.scalar);
  return call;
}

bool IgnoresMask(VectorOp op) {
  using enum VectorOp;
  return op == kBrcb || op == kGatherb || op == kGetCmpMask || op == kSetCmpMask;
}

}  // namespace

void PostRepeats(const VectorWork& work, int64_t repeat, const Caller& caller) {
  const bool repeat_counts =
      !CurrentVectorState().counter_mode || IgnoresMask(work.op) || work.op == VectorOp::kCopy;
  if (repeat_counts) CheckField(caller, "repeat", repeat, UINT8_MAX);
  VectorCall call = CallOf(work, caller);
  if (IgnoresMask(work.op)) return call.Unmasked(repeat);
  call.Repeat(AscendC::MASK_PLACEHOLDER, repeat, false);
}

void PostCount(const VectorWork& work, int64_t count, const Caller& caller) {
  CheckField(caller, "count", count, UINT32_MAX);
  CallOf(work, caller).Whole(count);
}

void PostSelect(const Strided& dst, const Strided& first, const Strided& second, int64_t mode,
                int64_t repeat, const Caller& caller) {
  CheckField(caller, "the mode", mode, static_cast<int>(Selection::kTensor));
  VectorWork work = {VectorOp::kSelect, {dst, {}, first, second}, static_cast<uint8_t>(mode)};
  work.operands[3].type = dst.type;
  if (mode == static_cast<int>(Selection::kScalar)) {
    work.mode = static_cast<uint8_t>(Selection::kRegisterScalar);
    work.operands[1] = Strided(second.address);
    work.operands[3] = {};
  } else if (mode == static_cast<int>(Selection::kTensor)) {
    work.operands[1] = PointerTo(BitsAtCompareRegister(caller.line).offset);
  }
  PostRepeats(work, repeat, caller);
}

void PostCompress(const Strided& dst, const Strided& src, const Strided& bits, int64_t pattern,
                  int64_t count, int64_t repeat, const Caller& caller) {
  CheckField(caller, "the pattern", pattern, 7);
  CheckField(caller, "count", count, UINT32_MAX);
  CheckField(caller, "repeat", repeat, UINT16_MAX);
  CheckField(caller, "src0's block stride", src.block_stride, UINT8_MAX);
  CheckField(caller, "src1's repeat stride", bits.repeat_stride, UINT8_MAX);
  Instruction gather =
      VectorCall(VectorOp::kGatherMask, caller.line)
          .With(OperandOf(dst, caller))
          .With(OperandOf(src, caller), src.block_stride, src.repeat_stride)
          .With(OperandOf(pattern == 0 ? bits : Strided(), caller), 1, bits.repeat_stride)
          .Mode(pattern)
          .instruction();
  gather.count = count;
  gather.repeat = static_cast<uint32_t>(repeat);
  const auto kept = static_cast<int64_t>(Evaluate(gather, caller.line));
  KernelCore::Current().State<LastCompression>().lanes_kept = kept;
}

int64_t LanesKept() { return KernelCore::Current().State<LastCompression>().lanes_kept; }

void PostTranspose(const Strided& dst, const Strided& src, const Caller& caller) {
  Transpose(OperandOf(dst, caller), OperandOf(src, caller), {}, caller.line);
}

int64_t MaskCounter() {
  const VectorState& state = CurrentVectorState();
  return state.counter_mode ? static_cast<int64_t>(state.mask[0]) : 0;
}

}  // namespace vnpu::ascendc
