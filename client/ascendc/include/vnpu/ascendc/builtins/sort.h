// The built-ins that sort, and those that transpose 16 scattered blocks.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/builtins/copy.h"
#include "vnpu/ascendc/vector_call.h"
#include "vnpu/ascendc/vector_sort.h"
#include "vnpu/ascendc/vector_trans_data.h"

namespace vnpu::ascendc {

// Reads only the lists that `how` calls valid: kernels leave the other pointers unset.
template <typename T>
void PostListMerge(T* dst, T* const* lists, const AscendC::MrgSort4Info& how,
                   const Caller& caller) {
  Operand operands[AscendC::MRG_SORT_ELEMENT_LEN];
  for (int i = 0; i < AscendC::MRG_SORT_ELEMENT_LEN; ++i) {
    if ((how.validBit >> i & 1) != 0) operands[i] = OperandAt<T>(Memory::UB, lists[i], caller);
  }
  PostMerge(OperandAt<T>(Memory::UB, dst, caller), operands, how, caller.line);
}

// Each of the eight address registers holds 8 addresses in UB.
inline constexpr int kAddressesInRegister = 8;
void SetAddressRegister(int64_t index, const uint64_t* addresses, const Caller& caller);
// Each side is given by the first of two consecutive address registers.
void PostScatteredTranspose(int64_t dst, int64_t src, DataType type,
                            const AscendC::TransDataTo5HDParams& how, const Caller& caller);

}  // namespace vnpu::ascendc

namespace AscendC {

// An undocumented name of TransDataTo5HD, for lists of pointers.
template <typename T>
void TransDataTo5HDImpl(T* const* to, T* const* from, const TransDataTo5HDParams& how,
                        vnpu::ascendc::Line line = {}) {
  uint64_t lists[2][NCHW_CONV_ADDR_LIST_SIZE];
  for (int i = 0; i < NCHW_CONV_ADDR_LIST_SIZE; ++i) {
    lists[0][i] = reinterpret_cast<uintptr_t>(to[i]);
    lists[1][i] = reinterpret_cast<uintptr_t>(from[i]);
  }
  TransDataTo5HD<T>(lists[0], lists[1], how, line);
}

}  // namespace AscendC

// The forms that the C API shares. DEFINE is VNPU_DEFINE or a macro like it.

#define VNPU_SORT(DEFINE, name)                                                                   \
  DEFINE(                                                                                         \
      name, (T * dst, const T* scores, const uint32_t* indices, int64_t repeat),                  \
      PostSort32(OperandAt<T>(Memory::UB, dst, caller), OperandAt<T>(Memory::UB, scores, caller), \
                 OperandAt<uint32_t>(Memory::UB, indices, caller), repeat, line))

#define VNPU_MERGE(DEFINE, name)                                                                   \
  DEFINE(name,                                                                                     \
         (T * dst, T* const* lists, int64_t repeat, int64_t length0, int64_t length1,              \
          int64_t length2, int64_t length3, bool stop_when_exhausted, int64_t valid_bits),         \
         const uint16_t lengths[] = {VNPU_FIELD(length0), VNPU_FIELD(length1),                     \
                                     VNPU_FIELD(length2), VNPU_FIELD(length3)};                    \
         PostListMerge(dst, lists,                                                                 \
                       {lengths, stop_when_exhausted, VNPU_FIELD(valid_bits), VNPU_FIELD(repeat)}, \
                       caller))

// `more` are further parameters, after a comma; `dst_high` and `src_high` may use them.
#define VNPU_SCATTER(DEFINE, name, type, more, dst_high, src_high)                               \
  DEFINE(name,                                                                                   \
         (ub_addr8_t dst, ub_addr8_t src, int64_t repeat, int64_t dst_stride,                    \
          int64_t src_stride VNPU_UNWRAP more),                                                  \
         PostScatteredTranspose(dst, src, DataType::type,                                        \
                                {dst_high, src_high, VNPU_FIELD(repeat), VNPU_FIELD(dst_stride), \
                                 VNPU_FIELD(src_stride)},                                        \
                                caller))
#define VNPU_SCATTERS(DEFINE, name)                                                             \
  VNPU_SCATTER(DEFINE, name##_b8, kUint8, (, bool dst_high, bool src_high), dst_high, src_high) \
  VNPU_SCATTER(DEFINE, name##_b16, kUint16, (), false, false)                                   \
  VNPU_SCATTER(DEFINE, name##_b32, kUint32, (), false, false)

namespace vnpu::ascendc::built_in {

VNPU_SORT(VNPU_DEFINE, vbitsort)

VNPU_MERGE(VNPU_DEFINE, vmrgsort4)
// `lengths` has 16 bits for each list. From its lowest bits up, `config` has the repeats in 8 bits,
// the valid lists in 4, and whether to stop when one is exhausted.
template <typename T>
void vmrgsort4(T* dst, T* const* lists, uint64_t lengths, uint64_t config, Line line = {}) {
  const auto length = [&](int list) { return static_cast<uint16_t>(lengths >> 16 * list); };
  vmrgsort4(dst, lists, config & 0xff, length(0), length(1), length(2), length(3),
            (config >> 12 & 1) != 0, config >> 8 & 15, line);
}

// How many pairs the last merge took from each list, in 16 bits each.
VNPU_BUILT_IN int64_t get_vms4_sr(Line line = {}) {
  return static_cast<int64_t>(ReadRegister(VectorRegister::kMerged, line));
}

enum ub_addr8_t : uint8_t { VA0, VA1, VA2, VA3, VA4, VA5, VA6, VA7 };

VNPU_DEFINE(set_va_reg_sb, (ub_addr8_t index, const uint64_t* addresses),
            SetAddressRegister(index, addresses, caller))
VNPU_SCATTERS(VNPU_DEFINE, scatter_vnchwconv)

}  // namespace vnpu::ascendc::built_in
