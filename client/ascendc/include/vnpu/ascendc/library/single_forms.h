// The library calls that always take scratch space, or never do.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/library/call.h"
#include "vnpu/ascendc/library/parameters.h"
#include "vnpu/ascendc/library/shapes.h"
#include "vnpu/ascendc/vector_sort.h"

namespace AscendC {

template <typename T, bool kReuseSource = false>
void Silu(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count,
          vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::LibraryCall(vnpu::Library::kSilu, line).Count(count).Post({dst, src});
}

template <typename T, bool kReuseSource = false>
void Swish(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, PrimT<T> beta,
           vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::LibraryCall(vnpu::Library::kSwish, line)
      .Count(count)
      .Scalars(vnpu::ascendc::ValueOf(beta))
      .Post({dst, src});
}

template <typename T, typename U, bool kReuseSource = false>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, PrimT<U> factor,
          const LocalTensor<uint8_t>& scratch, uint32_t count, vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::LibraryCall(vnpu::Library::kAxpy, line, scratch)
      .Count(count)
      .Scalars(vnpu::ascendc::ValueOf(factor))
      .Post({dst, src});
}

template <typename From, typename To, bool kTransposed>
void AscendAntiQuant(const LocalTensor<To>& dst, const LocalTensor<From>& src, To scale,
                     const LocalTensor<uint8_t>& scratch, uint32_t /*k*/,
                     const AntiQuantShapeInfo& /*shape*/ = {}, vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::LibraryCall(vnpu::Library::kAscendAntiQuant, line, scratch)
      .Count(src.GetSize())
      .Scalars(vnpu::ascendc::ValueOf(scale))
      .Post({dst, src});
}

// Fills each row whose maximum has the bits `from`. Returns whether there is one.
template <typename T, typename U, bool kNz = false, uint8_t kPackedMaxima = 0>
bool AdjustSoftMaxRes(const LocalTensor<T>& scores, const LocalTensor<U>& max, uint32_t from,
                      PrimT<T> to, const SoftMaxShapeInfo& shape, vnpu::ascendc::Line line = {}) {
  return vnpu::ascendc::ForSoftMax(
             vnpu::ascendc::LibraryCall(vnpu::Library::kAdjustSoftMaxRes, line), shape, scores, {},
             kNz)
             .Option(vnpu::LibraryOption::kPacked, kPackedMaxima != 0)
             .Scalars(sizeof(U) == 2 ? from & UINT16_MAX : from, vnpu::ascendc::ValueOf(to))
             .Evaluate({scores, vnpu::ascendc::AnyTensor(max).Bits()}) != 0;
}

constexpr SoftMaxTiling SoftMaxFlashV2TilingFunc(const SoftMaxShapeInfo& shape,
                                                 uint32_t /*score_bytes*/, uint32_t result_bytes,
                                                 uint32_t /*scratch_bytes*/,
                                                 bool /*update*/ = false,
                                                 bool /*basic_block*/ = false, bool /*nz*/ = false,
                                                 bool /*packed*/ = false) {
  return vnpu::ascendc::SoftMaxTilingOf(shape.srcM, shape.srcK, result_bytes);
}

#define VNPU_ARANGE(Name)                                                            \
  template <typename T>                                                              \
  void Name(const LocalTensor<T>& dst, PrimT<T> first, PrimT<T> step, int32_t count, \
            vnpu::ascendc::Line line = {}) {                                         \
    vnpu::ascendc::LibraryCall(vnpu::Library::kArange, line)                         \
        .Count(count)                                                                \
        .Scalars(vnpu::ascendc::ValueOf(first), vnpu::ascendc::ValueOf(step))        \
        .Post({dst});                                                                \
  }
VNPU_ARANGE(Arange)
VNPU_ARANGE(ArithProgression)
#undef VNPU_ARANGE

// Takes the second source wherever the mask is not 0.
#define VNPU_SELECT(Name)                                                                          \
  template <typename T, typename U, bool kReuseMask = true>                                        \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, PrimT<T> src1,                  \
            const LocalTensor<U>& mask, const LocalTensor<uint8_t>& scratch,                       \
            const SelectWithBytesMaskShapeInfo& shape, vnpu::ascendc::Line line = {}) {            \
    vnpu::ascendc::PostSelect(dst, src0, vnpu::ascendc::BitsOf(src1), false, mask, scratch, shape, \
                              line);                                                               \
  }                                                                                                \
  template <typename T, typename U, bool kReuseMask = true>                                        \
  void Name(const LocalTensor<T>& dst, PrimT<T> src0, const LocalTensor<T>& src1,                  \
            const LocalTensor<U>& mask, const LocalTensor<uint8_t>& scratch,                       \
            const SelectWithBytesMaskShapeInfo& shape, vnpu::ascendc::Line line = {}) {            \
    vnpu::ascendc::PostSelect(dst, src1, vnpu::ascendc::BitsOf(src0), true, mask, scratch, shape,  \
                              line);                                                               \
  }
VNPU_SELECT(Select)
VNPU_SELECT(SelectWithBytesMask)
#undef VNPU_SELECT

// How many elements of T as many pairs of a score and an index take.
template <typename T>
constexpr uint32_t GetSortLen(uint32_t pairs) {
  return pairs * static_cast<uint32_t>(8 / sizeof(T));
}
template <typename T>
constexpr uint32_t GetSortOffset(uint32_t pairs) {
  return GetSortLen<T>(pairs);
}

// These chips sort scores as they lie, so the result is the source itself.
template <typename T>
void Concat(LocalTensor<T>& scores, const LocalTensor<T>& src, const LocalTensor<T>& /*scratch*/,
            int32_t /*repeats*/) {
  scores = src;
}

// A repeat of this and the next is 32 scores.
template <typename T, bool kWhole>
void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& scores,
          const LocalTensor<uint32_t>& indices, const LocalTensor<T>& scratch, int32_t repeats,
          vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::LibraryCall(vnpu::Library::kSort, line, scratch)
      .Require(repeats <= 255, "repeatTime must be at most 255")
      .WithoutScratchIf(!kWhole || repeats == 1)
      .Shape(kWhole ? 1 : repeats, kWhole ? 32 * int64_t{repeats} : 32)
      .Post({vnpu::ascendc::AnyTensor(dst).As(vnpu::DataType::kUint32), scores, indices});
}

template <typename T>
void Extract(const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices,
             const LocalTensor<T>& sorted, int32_t repeats, vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::LibraryCall(vnpu::Library::kExtract, line)
      .Count(32 * int64_t{repeats})
      .Post({vnpu::ascendc::AnyTensor(scores).Bits(), indices,
             vnpu::ascendc::AnyTensor(sorted).As(vnpu::DataType::kUint32)});
}

template <typename T, bool kStopWhenExhausted = false>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& lists, const uint16_t* lengths,
             uint32_t* taken, uint16_t valid_lists, int32_t repeats,
             vnpu::ascendc::Line line = {}) {
  MrgSort(dst, lists, MrgSort4Info(lengths, kStopWhenExhausted, valid_lists, repeats), line);
  if constexpr (kStopWhenExhausted) {
    uint16_t counts[MRG_SORT_ELEMENT_LEN] = {};
    GetMrgSortResult(counts[0], counts[1], counts[2], counts[3], line);
    for (const uint16_t count : counts) *taken++ = count;
  }
}

}  // namespace AscendC
