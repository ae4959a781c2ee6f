#include "vnpu/ascendc/vector_call.h"

#include <fmt/format.h>

#include <algorithm>

#include "client/ascendc/kernel/architectures.h"
#include "client/ascendc/kernel/call_check.h"
#include "client/ascendc/kernel/kernel_core.h"
#include "common/isa/casts.h"
#include "common/isa/chip.h"
#include "common/isa/names.h"
#include "common/isa/views.h"
#include "vnpu/ascendc/vector_state.h"

namespace vnpu::ascendc {
namespace {

constexpr uint64_t kAllLanes = ~uint64_t{0};
constexpr int kRepeatBytes = 256;

// The end of a message: the floating types by which several Casts do what one cannot, if any.
std::string_view DetourOnA2(DataType from, DataType to) {
  using enum DataType;
  const auto casts = [](DataType source, DataType result) {
    return !RoundingsOnA2(source, result).empty();
  };
  if (from == to) return "";
  // Float comes first, since it loses less.
  if (from != kFloat && casts(from, kFloat)) {
    if (casts(kFloat, to)) return "; go through float";
    if (casts(kHalf, to)) return "; go through float and then half";
  }
  if (casts(from, kHalf)) {
    if (casts(kHalf, to)) return "; go through half";
    if (casts(kFloat, to)) return "; go through half and then float";
  }
  return "";
}

template <typename... Args>
[[noreturn]] void Illegal(Line line, fmt::format_string<Args...> format, Args... args) {
  Fault(FindingKind::kIllegalInstruction, fmt::vformat(format, fmt::make_format_args(args...)),
        line);
}

uint64_t LowBits(uint64_t count) { return count >= 64 ? kAllLanes : (uint64_t{1} << count) - 1; }

}  // namespace

VectorCall::VectorCall(VectorOp op, Line line)
    : instruction_(Instruction::Of(Kind::kVector, op)), line_(line) {}

VectorCall& VectorCall::With(const Operand& operand, int64_t block_stride, int64_t repeat_stride) {
  block_strides_[operands_] = block_stride;
  Operand& next = instruction_.operands[operands_++];
  next = operand;
  next.block_stride = static_cast<uint16_t>(block_stride);
  next.stride = repeat_stride;
  return *this;
}

VectorCall& VectorCall::With(const Operand& dst, const Operand& src,
                             const AscendC::UnaryRepeatParams& params) {
  return WithFields(kUnaryFields)
      .With(dst, params.dstBlkStride, params.dstRepStride)
      .With(src, params.srcBlkStride, params.srcRepStride);
}

VectorCall& VectorCall::With(const Operand& dst, const Operand& src0, const Operand& src1,
                             const AscendC::BinaryRepeatParams& params) {
  return WithFields(kBinaryFields)
      .With(dst, params.dstBlkStride, params.dstRepStride)
      .With(src0, params.src0BlkStride, params.src0RepStride)
      .With(src1, params.src1BlkStride, params.src1RepStride);
}

VectorCall& VectorCall::UseReservedUb(bool uses) {
  if (uses && Architecture() == kAtlasA2) instruction_.flags |= kSpoils;
  return *this;
}

VectorCall& VectorCall::Scalar(uint64_t bits) {
  instruction_.scalar = bits;
  return *this;
}

void VectorCall::Count(int64_t count, bool set_mask) {
  if (!set_mask && Architecture() != kAscend950) {
    const VectorState& state = CurrentVectorState();
    if (!state.counter_mode) return Repeat(AscendC::MASK_PLACEHOLDER, 1, false);
    instruction_.count = static_cast<int64_t>(state.mask[0]);
    return Send();
  }
  // Here the hardware only has the 16-bit instruction, and the count goes to it unchanged.
  if ((op() == VectorOp::kAnd || op() == VectorOp::kOr) && Architecture() == kAtlasA2 &&
      SizeOf(instruction_.operands[0].type) == 4) {
    for (int i = 0; i < operands_; ++i) instruction_.operands[i].type = DataType::kUint16;
  }
  Whole(count);
}

void VectorCall::Whole(int64_t elements) {
  VectorState& state = CurrentVectorState();
  state.mask[0] = state.mask[1] = kAllLanes;
  state.counter_mode = false;
  instruction_.count = elements;
  if (IgnoresMask()) {
    const int64_t tail = elements % LanesInRepeat();
    CallCheck(instruction_, line_)
        .RequireOnA2(tail == 0,
                     "count is {}, so its last {} elements are not compared; it must fill a "
                     "multiple of {} bytes",
                     elements, tail, kRepeatBytes);
    instruction_.count -= tail;
  }
  Send();
}

void VectorCall::Repeat(Mask mask, int64_t repeat, bool set_mask) {
  const VectorState& state = CurrentVectorState();
  if (IgnoresMask() && (set_mask || !state.counter_mode)) return Unmasked(repeat);
  const CallCheck check(instruction_, line_);
  if (set_mask && mask.bits == nullptr) {
    const auto lanes = static_cast<int64_t>(mask.lanes);
    check.RequireOnA2(state.counter_mode || repeat == 0 || (lanes >= 0 && lanes <= LanesInRepeat()),
                      "mask is {}, but a repeat has {} elements", lanes, LanesInRepeat());
    SetMaskLanes(mask.lanes, state.counter_mode);
  } else if (set_mask) {
    // An array for a 32-bit type may have just one word.
    SetMaskRegister(LanesInRepeat() > 64 && !state.counter_mode ? mask.bits[1] : 0, mask.bits[0]);
  }
  instruction_.flags |= kMasked;
  if (state.counter_mode) {
    instruction_.count = static_cast<int64_t>(state.mask[0]);
  } else {
    std::ranges::copy(state.mask, instruction_.mask);
  }
  if (!state.counter_mode || op() == VectorOp::kCopy) {
    instruction_.repeat =
        check.Fit("repeat", repeat, IsFullReduction(op()) ? INT32_MAX : UINT8_MAX);
  }
  FitStrides();
  Send();
}

void VectorCall::Unmasked(int64_t repeat) {
  instruction_.flags |= kMasked;
  instruction_.mask[0] = instruction_.mask[1] = kAllLanes;
  instruction_.repeat = CallCheck(instruction_, line_).Fit("repeat", repeat, UINT8_MAX);
  FitStrides();
  Send();
}

void VectorCall::FitStrides() {
  const CallCheck check(instruction_, line_);
  const bool counted = instruction_.count > 0;
  const int64_t lanes = LanesInRepeat();
  const int64_t repeats = counted && op() != VectorOp::kCopy
                              ? (instruction_.count + lanes - 1) / lanes
                              : instruction_.repeat;
  const bool several_blocks = repeats > 0 && (counted ? instruction_.count > lanes / 8
                                                      : instruction_.mask[0] >> lanes / 8 != 0 ||
                                                            instruction_.mask[1] != 0);
  const bool packs_bits = op() == VectorOp::kCompare || op() == VectorOp::kCompares;
  for (int i = 0; i < operands_; ++i) {
    Operand& operand = instruction_.operands[i];
    const bool is_strided = i > 0 || !packs_bits;
    operand.block_stride =
        check.Fit(i == 0 ? "the destination's block stride" : "a source's block stride",
                  block_strides_[i], fields_.block, is_strided && several_blocks);
    operand.stride =
        check.Fit(i == 0 ? "the destination's repeat stride" : "a source's repeat stride",
                  operand.stride, fields_.repeat, is_strided && repeats > 1);
  }
}

int VectorCall::LanesInRepeat() const {
  // Bits and offsets do not count.
  const bool compares = op() == VectorOp::kCompare || op() == VectorOp::kCompares;
  const int first = compares ? 1 : 0;
  const int last = op() == VectorOp::kSelect ? 0 : 1;
  return kRepeatBytes / std::max(SizeOf(instruction_.operands[first].type),
                                 SizeOf(instruction_.operands[last].type));
}

// Most chips compare only whole repeats into a tensor.
bool VectorCall::IgnoresMask() const {
  return (op() == VectorOp::kCompare || op() == VectorOp::kCompares) &&
         instruction_.operands[0].memory != Memory::kNone && Architecture() != kAscend950 &&
         Architecture() != kAscend310B;
}

void VectorCall::CheckCast() const {
  const DataType to = instruction_.operands[0].type;
  const DataType from = instruction_.operands[1].type;
  if (Architecture() == kAtlasA2 && RoundingsOnA2(from, to).empty()) {
    Illegal(line_, "Cast: this chip cannot convert {} to {}{}", Name(from), Name(to),
            DetourOnA2(from, to));
  }
}

void VectorCall::Send() {
  using enum VectorOp;
  Operand* operands = instruction_.operands;
  if (op() == kCast) {
    CheckCast();
    if (operands[0].type == DataType::kHalf && operands[1].type == DataType::kInt32 &&
        Architecture() != kAscend310B) {
      instruction_.op = static_cast<uint8_t>(kCastDequant);
      instruction_.mode = 0;
    }
  }
  switch (op()) {
    case kCastDequant:
    case kAddDeqRelu:
    case kRequantise:
      instruction_.scalar = CurrentVectorState().deq_scale;
      break;
    case kReduceSum:
    case kReduceMax:
    case kReduceMin:
      if (Architecture() == kAtlasA2) instruction_.flags |= kSpoils;
      // Where the vendor's library leaves the scratch tensor alone, any tensor may stand for it.
      if (Architecture() == kAscend950 ||
          (Architecture() == kAtlasA2 && op() == kReduceSum && !instruction_.Has(kMasked))) {
        operands[2] = {};
      }
      break;
    case kBrcb:
      CallCheck(instruction_, line_)
          .RequireOnA2(operands[0].block_stride != 0 || instruction_.repeat == 0,
                       "the destination's block stride is 0, which is undefined");
      [[fallthrough]];
    case kGatherb:
      if (operands[0].block_stride == 0) operands[0].block_stride = 1;
      break;
    default:
      break;
  }
  Post(instruction_, line_);
}

void SetMaskRegister(uint64_t high, uint64_t low) {
  VectorState& state = CurrentVectorState();
  state.mask[0] = low;
  state.mask[1] = high;
}

void SetMaskLanes(uint64_t lanes, bool counter_mode) {
  if (counter_mode) return SetMaskRegister(0, lanes);
  SetMaskRegister(lanes > 64 ? LowBits(lanes - 64) : 0, LowBits(lanes));
}

uint64_t ReadRegister(VectorRegister which, Line line) {
  return Evaluate(VectorCall(VectorOp::kReadRegister, line).Mode(which).instruction(), line);
}

}  // namespace vnpu::ascendc
