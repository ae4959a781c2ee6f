// Turns a vector call into an instruction. The templates of the API only name their operands; the
// mask register and the chips' differences are dealt with behind this class.
#pragma once

#include <cstdint>
#include <type_traits>

#include "vnpu/ascendc/tensor.h"
#include "vnpu/ascendc/vector_params.h"
#include "vnpu/detail/vector_op.h"

namespace vnpu::ascendc {

// A parameter of this type takes no part in deduction, so it accepts whatever converts to T.
template <typename T>
using NonDeduced = typename std::enable_if<true, T>::type;

// A `mask` argument: so many leading lanes, or an array with a bit for each lane.
struct Mask {
  template <typename T, std::enable_if_t<std::is_convertible_v<T, uint64_t>, int> = 0>
  Mask(const T& lanes) : lanes(static_cast<uint64_t>(lanes)) {}
  Mask(const uint64_t* bits) : bits(bits) {}

  uint64_t lanes = 0;
  const uint64_t* bits = nullptr;
};

// The largest strides that a call's arguments can hold.
struct StrideFields {
  int64_t block = UINT16_MAX;
  int64_t repeat = UINT16_MAX;
};
inline constexpr StrideFields kUnaryFields = {UINT16_MAX, UINT8_MAX};
inline constexpr StrideFields kBinaryFields = {UINT8_MAX, UINT8_MAX};
inline constexpr StrideFields kCopyFields = {UINT16_MAX, 4095};

class VectorCall {
 public:
  VectorCall(VectorOp op, Line line);

  // Each names the next operand, in the instruction's order.
  VectorCall& With(const Operand& operand, int64_t block_stride = 1, int64_t repeat_stride = 8);
  VectorCall& Without() { return With({}, 0, 0); }
  // The usual two or three at once.
  VectorCall& With(const Operand& dst, const Operand& src,
                   const AscendC::UnaryRepeatParams& params);
  VectorCall& With(const Operand& dst, const Operand& src0, const Operand& src1,
                   const AscendC::BinaryRepeatParams& params);

  VectorCall& WithFields(StrideFields fields) {
    fields_ = fields;
    return *this;
  }
  // For a call whose code in the vendor's library keeps scratch data at the top of UB.
  VectorCall& UseReservedUb(bool uses);

  VectorCall& Scalar(uint64_t bits);
  template <typename Enum>
  VectorCall& Mode(Enum mode) {
    instruction_.mode = static_cast<uint8_t>(mode);
    return *this;
  }

  // Each posts the instruction. Without `set_mask`, the mask register replaces `count` or `mask`.
  void Count(int64_t count, bool set_mask = true);
  void Repeat(Mask mask, int64_t repeat, bool set_mask = true);
  // An operator's form, where `elements` always counts the tensors' own type.
  void Whole(int64_t elements);
  // Whole repeats, whatever the mask register holds.
  void Unmasked(int64_t repeat);

  // For the few calls that have a form of their own, and check their strides themselves.
  Instruction& instruction() { return instruction_; }

 private:
  VectorOp op() const { return static_cast<VectorOp>(instruction_.op); }
  int LanesInRepeat() const;
  bool IgnoresMask() const;
  void CheckCast() const;
  void FitStrides();
  void Send();

  Instruction instruction_;
  Line line_;
  int operands_ = 0;
  StrideFields fields_;
  int64_t block_strides_[kMaxOperands] = {};  // As given.
};

void SetMaskRegister(uint64_t high, uint64_t low);
// In counter mode `lanes` is a number of elements, and otherwise so many lanes of each repeat.
void SetMaskLanes(uint64_t lanes, bool counter_mode);
// Waits for the V pipe to get to it.
uint64_t ReadRegister(VectorRegister which, Line line);

}  // namespace vnpu::ascendc
