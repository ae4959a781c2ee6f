// The parameter lists that the cube's built-ins and the C API share.
#pragma once

#include <cstdint>
#include <type_traits>

#include "vnpu/ascendc/builtins/call.h"
#include "vnpu/ascendc/builtins/copy.h"
#include "vnpu/ascendc/cube/fixpipe.h"
#include "vnpu/ascendc/cube/layout_copy.h"
#include "vnpu/ascendc/cube/load.h"
#include "vnpu/ascendc/cube/load_3d.h"
#include "vnpu/ascendc/cube/mmad.h"

namespace vnpu::ascendc {

// The fields of a Fixpipe, in the order of its built-in.
struct ResultCopy {
  int64_t n, m, dst_stride, src_stride, unit_flag, conversion, relu;
  bool channel_split, row_major;
};
void PostResultCopy(const Operand& to, const Operand& from, const ResultCopy& how,
                    const Caller& caller);

// Those of an Mmad.
struct Product {
  int64_t m, k, n, unit_flag;
  bool align_k, from_bias_table, from_zero;
  bool sparse = false;
};
// The high 32 bits of `c` may hold the address of the bias.
void PostProduct(uint64_t c, DataType c_type, const Operand& a, const Operand& b,
                 const Product& how, const Caller& caller);

// From L1 to the bias table or the Fixpipe buffer. The length and the destination's gap count 64
// and 128 bytes, and the source's gap 32. With `widen`, halves become floats.
void PostTableBursts(const CopyEnd& to, const CopyEnd& from, bool widen, int64_t bursts,
                     int64_t length, const Caller& caller);
// One burst of `bytes`, rounded up to the destination's unit.
void PostTableBytes(const CopyEnd& to, const CopyEnd& from, int64_t bytes, const Caller& caller);

// From the lowest bits up, `shape` has 16 bits each for the pieces, their length and their gap.
void PostPatternFill(const CopyEnd& to, uint64_t shape, uint32_t pattern, const Caller& caller);

// An integer is the pattern itself, whatever the type T of what it fills.
template <typename T, typename Value>
uint32_t FillPattern(Value value) {
  using Element = std::conditional_t<std::is_floating_point_v<Value>, T, Value>;
  if constexpr (std::is_integral_v<Value>) {
    return static_cast<uint32_t>(value);
  } else {
    return BitsOf<Element>(value) * (sizeof(Element) == 2 ? 0x10001 : 1);
  }
}

// From the lowest bits up: the width and the height in 16 bits each, then a byte each for the
// padding on the left, right, top and bottom.
void SetImageRegister(uint64_t bits, AscendC::FmatrixMode side);
// Bits 8 to 15 place the scales in the Fixpipe buffer, in units of 128 bytes. Bit 63 clears the
// unit flags.
void SetFixpipeRegister(uint64_t bits, Line line);

}  // namespace vnpu::ascendc

// DEFINE is VNPU_DEFINE or a macro like it. `to` and `from` are enumerators of Memory. A built-in
// passes VNPU_SID for `sid`: a parameter that the C API lacks. A pointer to Pointee points to
// elements of type Element.

#define VNPU_SID int64_t /*sid*/,

#define VNPU_ND_TO_NZ(DEFINE, name, Pointee, Element, sid)                                        \
  DEFINE(name,                                                                                    \
         (Pointer<Pointee> dst, const Pointee* src, sid int64_t matrices, int64_t rows,           \
          int64_t columns, int64_t src_matrix_stride, int64_t src_row_stride,                     \
          int64_t dst_column_stride, int64_t dst_row_stride, int64_t dst_matrix_stride),          \
         PostNdToNz(OperandAt<Element>(Memory::L1, dst, caller),                                  \
                    OperandAt<Element>(Memory::GM, src, caller),                                  \
                    {VNPU_FIELD(matrices), VNPU_FIELD(rows), VNPU_FIELD(columns),                 \
                     VNPU_FIELD_IF(matrices > 1, src_matrix_stride),                              \
                     VNPU_FIELD_IF(rows > 1, src_row_stride), VNPU_FIELD(dst_column_stride),      \
                     VNPU_FIELD(dst_row_stride), VNPU_FIELD_IF(matrices > 1, dst_matrix_stride)}, \
                    line))

// `more` are further parameters, after a comma; `transpose` and `descending` may use them.
#define VNPU_LOAD(DEFINE, name, to, from, Pointee, Element, more, transpose, descending)         \
  DEFINE(                                                                                        \
      name,                                                                                      \
      (Pointer<Pointee> dst, const Pointee* src, int64_t first, int64_t repeat,                  \
       int64_t src_stride, int64_t dst_gap VNPU_UNWRAP more),                                    \
      PostLoad(OperandAt<Element>(Memory::to, dst, caller),                                      \
               OperandAt<Element>(Memory::from, src, caller),                                    \
               AscendC::LoadData2DParams(                                                        \
                   VNPU_FIELD(first), VNPU_FIELD(repeat), VNPU_FIELD_IF(repeat > 1, src_stride), \
                   0, VNPU_FIELD_IF(repeat > 1, dst_gap), transpose, descending),                \
               line))

#define VNPU_LOAD_TRANSPOSED(DEFINE, name, to, Pointee, Element)                                 \
  DEFINE(                                                                                        \
      name,                                                                                      \
      (Pointer<Pointee> dst, const Pointee* src, int64_t first, int64_t repeat,                  \
       int64_t src_stride, int64_t dst_gap, bool descending, int64_t fractal_gap),               \
      PostLoad(OperandAt<Element>(Memory::to, dst, caller),                                      \
               OperandAt<Element>(Memory::L1, src, caller),                                      \
               AscendC::LoadData2dTransposeParams(                                               \
                   VNPU_FIELD(first), VNPU_FIELD(repeat), VNPU_FIELD_IF(repeat > 1, src_stride), \
                   VNPU_FIELD_IF(repeat > 1, dst_gap), VNPU_FIELD(fractal_gap), descending),     \
               line))

#define VNPU_LOAD_IMAGE(DEFINE, name, to, Pointee, Element)                                      \
  DEFINE(name,                                                                                   \
         (Pointer<Pointee> dst, const Pointee* src, int64_t columns, int64_t rows,               \
          int64_t first_column, int64_t first_row, int64_t stride_w, int64_t stride_h,           \
          int64_t filter_w, int64_t filter_h, int64_t dilation_w, int64_t dilation_h, bool wide, \
          bool tall, bool transpose, bool right_image, int64_t channels),                        \
         PostLoad(OperandAt<Element>(Memory::to, dst, caller),                                   \
                  OperandAt<Element>(Memory::L1, src, caller),                                   \
                  Load3DParams{{},                                                               \
                               0,                                                                \
                               0,                                                                \
                               VNPU_FIELD(channels),                                             \
                               VNPU_FIELD(columns),                                              \
                               VNPU_FIELD(rows),                                                 \
                               VNPU_FIELD(first_column),                                         \
                               VNPU_FIELD(first_row),                                            \
                               VNPU_FIELD(stride_w),                                             \
                               VNPU_FIELD(stride_h),                                             \
                               VNPU_FIELD(filter_w),                                             \
                               VNPU_FIELD(filter_h),                                             \
                               VNPU_FIELD(dilation_w),                                           \
                               VNPU_FIELD(dilation_h),                                           \
                               transpose,                                                        \
                               false,                                                            \
                               wide,                                                             \
                               tall,                                                             \
                               right_image},                                                     \
                  line))

// `offsets` and `weights` are parameters that A2 ignores, with their commas.
#define VNPU_MMAD_FORM(DEFINE, name, Pointee, Element, offsets, weights)              \
  DEFINE(name,                                                                        \
         (T * c, const Pointee* a, const Pointee* b, int64_t m, int64_t k, int64_t n, \
          VNPU_UNWRAP offsets int64_t unit_flag, bool align_k,                        \
          VNPU_UNWRAP weights bool from_bias_table, bool from_zero),                  \
         PostProduct(reinterpret_cast<uintptr_t>(c), DataTypeOf<T>(),                 \
                     OperandAt<Element>(Memory::L0A, a, caller),                      \
                     OperandAt<Element>(Memory::L0B, b, caller),                      \
                     {m, k, n, unit_flag, align_k, from_bias_table, from_zero}, caller))
#define VNPU_MMAD(DEFINE, name, Pointee, Element)        \
  VNPU_MMAD_FORM(DEFINE, name, Pointee, Element, (), ()) \
  VNPU_MMAD_FORM(DEFINE, name, Pointee, Element, (int64_t, int64_t, ), (bool, ))

#define VNPU_COPY_RESULTS(DEFINE, name, to, sid)                                                 \
  DEFINE(                                                                                        \
      name,                                                                                      \
      (T * dst, const U* src, sid int64_t n, int64_t m, int64_t dst_stride, int64_t src_stride,  \
       int64_t unit_flag, int64_t conversion, int64_t relu, bool channel_split, bool row_major), \
      PostResultCopy(                                                                            \
          OperandAt<T>(Memory::to, dst, caller), OperandAt<U>(Memory::L0C, src, caller),         \
          {n, m, dst_stride, src_stride, unit_flag, conversion, relu, channel_split, row_major}, \
          caller))
