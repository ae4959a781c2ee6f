// The parameter lists that vector built-ins and the C API share, and what posts their instructions.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/builtins/call.h"
#include "vnpu/ascendc/vector_call.h"
#include "vnpu/detail/vector_op.h"

namespace vnpu::ascendc {

// An operand in UB. Its strides count blocks.
struct Strided {
  Strided() = default;
  template <typename T>
  Strided(const T* address, int64_t block_stride = 1, int64_t repeat_stride = 8)
      : present(true),
        type(PointeeType<T>()),
        address(address),
        block_stride(block_stride),
        repeat_stride(repeat_stride) {}

  bool present = false;
  DataType type = DataType::kUint8;
  const volatile void* address = nullptr;
  int64_t block_stride = 0;
  int64_t repeat_stride = 0;
};

// The block that holds byte `address` of UB.
template <typename T>
const T* BlockAt(uintptr_t address) {
  return static_cast<const T*>(PointerTo(address / 32 * 32));
}

// The fields are as docs/vector-operations.md describes them.
struct VectorWork {
  VectorOp op;
  Strided operands[kMaxOperands];
  uint8_t mode = 0;
  uint64_t scalar = 0;
};

// Runs under the mask register, in either of its modes.
void PostRepeats(const VectorWork& work, int64_t repeat, const Caller& caller);
// Runs on the first `count` elements, and leaves a full mask in normal mode.
void PostCount(const VectorWork& work, int64_t count, const Caller& caller);

// `second` holds the other choices, or in mode 1 the bits.
void PostSelect(const Strided& dst, const Strided& first, const Strided& second, int64_t mode,
                int64_t repeat, const Caller& caller);
// Packs the lanes that the pattern keeps, in `repeat` repeats or, if `count` is not 0, in `repeat`
// rows of `count`. A built-in pattern from 1 to 7 replaces `bits`.
void PostCompress(const Strided& dst, const Strided& src, const Strided& bits, int64_t pattern,
                  int64_t count, int64_t repeat, const Caller& caller);
// How many lanes the last such call kept.
int64_t LanesKept();
// Transposes a matrix of 16 by 16.
void PostTranspose(const Strided& dst, const Strided& src, const Caller& caller);

// The number in the mask register if that is in counter mode, else 0.
int64_t MaskCounter();

}  // namespace vnpu::ascendc

// The forms that take a number of repeats and strides. DEFINE is VNPU_DEFINE or a macro like it.
// Dst and Src are element types, which may be T and U.

#define VNPU_UNARY_REPEATS(DEFINE, name, Dst, Src, op, mode)                                      \
  DEFINE(name,                                                                                    \
         (Pointer<Dst> dst, const Src* src, int64_t repeat, int64_t dst_block, int64_t src_block, \
          int64_t dst_repeat, int64_t src_repeat),                                                \
         PostRepeats(                                                                             \
             {op, {{dst, dst_block, dst_repeat}, {src, src_block, src_repeat}}, uint8_t(mode)},   \
             repeat, caller))

// `scalar` is an expression of `value`.
#define VNPU_SCALAR_REPEATS(DEFINE, name, Dst, Src, op, mode, scalar)                    \
  DEFINE(name,                                                                           \
         (Pointer<Dst> dst, const Src* src, NonDeduced<Src> value, int64_t repeat,       \
          int64_t dst_block, int64_t src_block, int64_t dst_repeat, int64_t src_repeat), \
         PostRepeats({op,                                                                \
                      {{dst, dst_block, dst_repeat}, {src, src_block, src_repeat}},      \
                      uint8_t(mode),                                                     \
                      BitsOf<Src>(scalar)},                                              \
                     repeat, caller))

#define VNPU_BINARY_STRIDES                                                      \
  int64_t dst_block, int64_t src0_block, int64_t src1_block, int64_t dst_repeat, \
      int64_t src0_repeat, int64_t src1_repeat

#define VNPU_BINARY_REPEATS(DEFINE, name, Dst, Src, op, mode)                                    \
  DEFINE(                                                                                        \
      name,                                                                                      \
      (Pointer<Dst> dst, const Src* src0, const Src* src1, int64_t repeat, VNPU_BINARY_STRIDES), \
      PostRepeats({op,                                                                           \
                   {{dst, dst_block, dst_repeat},                                                \
                    {src0, src0_block, src0_repeat},                                             \
                    {src1, src1_block, src1_repeat}},                                            \
                   uint8_t(mode)},                                                               \
                  repeat, caller))

// Compares one repeat into the compare register, whatever `repeat` says.
#define VNPU_COMPARE_TO_REGISTER(DEFINE, name, comparison)                                     \
  DEFINE(name,                                                                                 \
         (const T* src0, const T* src1, int64_t /*repeat*/, int64_t /*dst_block*/,             \
          int64_t src0_block, int64_t src1_block, int64_t /*dst_repeat*/, int64_t src0_repeat, \
          int64_t src1_repeat),                                                                \
         PostRepeats({VectorOp::kCompare,                                                      \
                      {{}, {src0, src0_block, src0_repeat}, {src1, src1_block, src1_repeat}},  \
                      uint8_t(comparison)},                                                    \
                     1, caller))

// `dst_repeat` counts one repeat's results.
#define VNPU_REDUCE_REPEATS(DEFINE, name, op, mode)                                             \
  DEFINE(name,                                                                                  \
         (T * dst, const T* src, int64_t repeat, int64_t dst_repeat, int64_t src_block,         \
          int64_t src_repeat),                                                                  \
         PostRepeats({op, {{dst, 1, dst_repeat}, {src, src_block, src_repeat}}, uint8_t(mode)}, \
                     repeat, caller))
