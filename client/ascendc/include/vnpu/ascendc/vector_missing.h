// Vector calls that vnpu does not implement. They are declared, because a source file often holds
// branches that never run, and stop the launch when reached.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/tensor.h"

namespace vnpu::ascendc {

// Stands for an argument of any type. The first one also notes the caller's line.
struct AnyArgument {
  template <typename T>
  AnyArgument(const T& /*argument*/, Line line = {}) : line(line) {}

  Line line;
};

}  // namespace vnpu::ascendc

namespace AscendC {

inline constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16;
inline constexpr int32_t MRG_SORT_ELEMENT_LEN = 4;

struct TransDataTo5HDParams {
  constexpr TransDataTo5HDParams() = default;
  constexpr TransDataTo5HDParams(bool dst_high, bool src_high, uint8_t repeats, uint16_t dst_repeat,
                                 uint16_t src_repeat)
      : dstHighHalf(dst_high),
        srcHighHalf(src_high),
        repeatTimes(repeats),
        dstRepStride(dst_repeat),
        srcRepStride(src_repeat) {}

  bool dstHighHalf = false;
  bool srcHighHalf = false;
  uint8_t repeatTimes = 1;
  uint16_t dstRepStride = 0;
  uint16_t srcRepStride = 0;
};

struct MrgSort4Info {
  constexpr MrgSort4Info() = default;
  constexpr MrgSort4Info(const uint16_t* lengths, bool stop_when_exhausted, uint16_t lists,
                         uint16_t repeats)
      : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
        ifExhaustedSuspension(stop_when_exhausted),
        validBit(lists),
        repeatTimes(repeats) {}

  uint16_t elementLengths[MRG_SORT_ELEMENT_LEN] = {};
  bool ifExhaustedSuspension = false;
  uint16_t validBit = 0;
  uint16_t repeatTimes = 1;
};

template <typename T>
struct MrgSortSrcList {
  MrgSortSrcList() = default;
  MrgSortSrcList(const LocalTensor<T>& first, const LocalTensor<T>& second,
                 const LocalTensor<T>& third, const LocalTensor<T>& fourth)
      : src1(first), src2(second), src3(third), src4(fourth) {}

  LocalTensor<T> src1;
  LocalTensor<T> src2;
  LocalTensor<T> src3;
  LocalTensor<T> src4;
};

#define VNPU_MISSING(Name)                                          \
  template <typename T = void, auto... kOptions, typename... Rest>  \
  void Name(vnpu::ascendc::AnyArgument first, Rest&&... /*rest*/) { \
    vnpu::ascendc::NotImplemented(#Name, first.line);               \
  }

VNPU_MISSING(DeInterleave)
VNPU_MISSING(GetMrgSortResult)
VNPU_MISSING(Interleave)
VNPU_MISSING(MrgSort)
VNPU_MISSING(MrgSort4)
VNPU_MISSING(ProposalConcat)
VNPU_MISSING(ProposalExtract)
VNPU_MISSING(RpSort16)
VNPU_MISSING(Scatter)
VNPU_MISSING(Sort32)
#undef VNPU_MISSING

template <typename T = void>
void TransDataTo5HD(vnpu::ascendc::AnyArgument dst, vnpu::ascendc::AnyArgument /*src*/,
                    const TransDataTo5HDParams& /*params*/) {
  vnpu::ascendc::NotImplemented("TransDataTo5HD", dst.line);
}

}  // namespace AscendC
