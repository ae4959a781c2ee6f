// Sorting. A sorted list is made of 8-byte pairs of a score and an index.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/tensor.h"

namespace AscendC {

inline constexpr int32_t MRG_SORT_ELEMENT_LEN = 4;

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

// How many pairs the last MrgSort took from each list. Waits for the V pipe to get to it.
void GetMrgSortResult(uint16_t& first, uint16_t& second, uint16_t& third, uint16_t& fourth,
                      vnpu::ascendc::Line line = {});

}  // namespace AscendC

namespace vnpu::ascendc {

void PostSort32(const Operand& to, const Operand& scores, const Operand& indices, int64_t repeats,
                Line line);
void PostMerge(const Operand& to, const Operand (&lists)[AscendC::MRG_SORT_ELEMENT_LEN],
               const AscendC::MrgSort4Info& how, Line line);

}  // namespace vnpu::ascendc

namespace AscendC {

template <typename T>
void Sort32(const LocalTensor<T>& to, const LocalTensor<T>& scores,
            const LocalTensor<uint32_t>& indices, int32_t repeats, vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostSort32(to.operand(), scores.operand(), indices.operand(), repeats, line);
}

template <typename T>
void MrgSort(const LocalTensor<T>& to, const MrgSortSrcList<T>& lists, const MrgSort4Info& how,
             vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostMerge(
      to.operand(),
      {lists.src1.operand(), lists.src2.operand(), lists.src3.operand(), lists.src4.operand()}, how,
      line);
}

}  // namespace AscendC
