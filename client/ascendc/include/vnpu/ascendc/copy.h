// Copies between memories, and the registers that they depend on.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/narrow.h"
#include "vnpu/ascendc/tensor.h"

namespace AscendC {

// Lengths and gaps count 32-byte blocks for DataCopy, and as DataCopyExtParams for DataCopyPad.
struct DataCopyParams {
  constexpr DataCopyParams(vnpu::ascendc::Narrow16 count, vnpu::ascendc::Narrow16 length,
                           vnpu::ascendc::Narrow16 source_gap,
                           vnpu::ascendc::Narrow16 destination_gap)
      : blockCount(count), blockLen(length), srcStride(source_gap), dstStride(destination_gap) {}
  constexpr DataCopyParams() : DataCopyParams(1, 0, 0, 0) {}

  vnpu::ascendc::Narrow16 blockCount;
  vnpu::ascendc::Narrow16 blockLen;
  union {
    vnpu::ascendc::Narrow16 srcStride;
    vnpu::ascendc::Narrow16 srcGap;
  };
  union {
    vnpu::ascendc::Narrow16 dstStride;
    vnpu::ascendc::Narrow16 dstGap;
  };
};

// The length counts bytes. A gap counts bytes in GM, and 32-byte blocks in a local memory.
struct DataCopyExtParams {
  constexpr DataCopyExtParams(uint16_t count, uint32_t length, uint32_t source_gap,
                              uint32_t destination_gap, uint32_t reserved)
      : blockCount(count),
        blockLen(length),
        srcStride(source_gap),
        dstStride(destination_gap),
        rsv(reserved) {}
  constexpr DataCopyExtParams() : DataCopyExtParams(1, 0, 0, 0, 0) {}

  uint16_t blockCount;
  uint32_t blockLen;
  uint32_t srcStride;
  uint32_t dstStride;
  uint32_t rsv;
};

template <typename T>
struct DataCopyPadExtParams {
  constexpr DataCopyPadExtParams(bool pad, uint8_t left, uint8_t right, T value)
      : isPad(pad), leftPadding(left), rightPadding(right), paddingValue(value) {}
  constexpr DataCopyPadExtParams() : DataCopyPadExtParams(false, 0, 0, T()) {}

  bool isPad;
  uint8_t leftPadding;
  uint8_t rightPadding;
  T paddingValue;
};

// One dimension of a slice, the innermost first. In that one a piece is burstLen blocks, and in
// the others a row. All else counts elements or rows.
struct SliceInfo {
  constexpr SliceInfo(uint32_t first, uint32_t last, uint32_t gap, uint32_t blocks,
                      uint32_t size = 0)
      : startIndex(first), endIndex(last), stride(gap), burstLen(blocks), shapeValue(size) {}
  constexpr SliceInfo() : SliceInfo(0, 31, 0, 1) {}

  uint32_t startIndex;
  uint32_t endIndex;
  uint32_t stride;
  uint32_t burstLen;
  uint32_t shapeValue;  // 0: as the tensor's ShapeInfo says.
};

// Its value is the bits of an element.
struct DataCopyPadParams {
  constexpr DataCopyPadParams(bool pad, uint8_t left, uint8_t right, uint64_t bits)
      : isPad(pad), leftPadding(left), rightPadding(right), paddingValue(bits) {}
  constexpr DataCopyPadParams() : DataCopyPadParams(false, 0, 0, 0) {}

  bool isPad;
  uint8_t leftPadding;
  uint8_t rightPadding;
  uint64_t paddingValue;
};

}  // namespace AscendC

namespace vnpu::ascendc {

// `bytes` is rounded down to whole blocks.
void PostCopy(const Operand& to, const Operand& from, int64_t bytes, Line line);
void PostCopy(const Operand& to, const Operand& from, const AscendC::DataCopyParams& given,
              Line line);
void PostPaddedCopy(const Operand& to, const Operand& from, const AscendC::DataCopyExtParams& shape,
                    const AscendC::DataCopyPadParams& padding, Line line);
void PostPaddedCopy(const Operand& to, const Operand& from, const AscendC::DataCopyParams& given,
                    const AscendC::DataCopyPadParams& padding, Line line);
void PostFill(const Operand& to, int64_t elements, uint64_t bits, Line line);

struct Slice {
  Operand tensor;
  AscendC::ShapeInfo shape;
  const AscendC::SliceInfo* dimensions;
};
void PostSliceCopy(const Slice& to, const Slice& from, uint32_t dimensions, Line line);

void SetAtomic(Atomic mode);
void SetAtomic(DataType type);
void SetPadBits(uint64_t bits);

template <typename T>
AscendC::DataCopyPadParams WithBits(const AscendC::DataCopyPadExtParams<T>& padding) {
  return {padding.isPad, padding.leftPadding, padding.rightPadding, BitsOf(padding.paddingValue)};
}

}  // namespace vnpu::ascendc

namespace AscendC {

template <typename T>
void DataCopy(const LocalTensor<T>& to, const GlobalTensor<T>& from, uint32_t count,
              vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostCopy(to.operand(), from.operand(line), vnpu::ascendc::BytesIn<T>(count), line);
}

template <typename T>
void DataCopy(const GlobalTensor<T>& to, const LocalTensor<T>& from, uint32_t count,
              vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostCopy(to.operand(line), from.operand(), vnpu::ascendc::BytesIn<T>(count), line);
}

template <typename T>
void DataCopy(const LocalTensor<T>& to, const LocalTensor<T>& from, uint32_t count,
              vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostCopy(to.operand(), from.operand(), vnpu::ascendc::BytesIn<T>(count), line);
}

template <typename T>
void DataCopy(const LocalTensor<T>& to, const GlobalTensor<T>& from, const DataCopyParams& shape,
              vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostCopy(to.operand(), from.operand(line), shape, line);
}

template <typename T>
void DataCopy(const GlobalTensor<T>& to, const LocalTensor<T>& from, const DataCopyParams& shape,
              vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostCopy(to.operand(line), from.operand(), shape, line);
}

template <typename T>
void DataCopy(const LocalTensor<T>& to, const LocalTensor<T>& from, const DataCopyParams& shape,
              vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostCopy(to.operand(), from.operand(), shape, line);
}

template <typename T>
void DataCopy(const LocalTensor<T>& to, const GlobalTensor<T>& from, const SliceInfo* to_slice,
              const SliceInfo* from_slice, uint32_t dimensions = 1, vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostSliceCopy({to.operand(), to.GetShapeInfo(), to_slice},
                               {from.operand(line), from.GetShapeInfo(), from_slice}, dimensions,
                               line);
}

template <typename T>
void DataCopy(const GlobalTensor<T>& to, const LocalTensor<T>& from, const SliceInfo* to_slice,
              const SliceInfo* from_slice, uint32_t dimensions = 1, vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostSliceCopy({to.operand(line), to.GetShapeInfo(), to_slice},
                               {from.operand(), from.GetShapeInfo(), from_slice}, dimensions, line);
}

enum class PaddingMode : uint8_t { Normal, Compact };

template <typename T, PaddingMode kMode = PaddingMode::Normal>
void DataCopyPad(const LocalTensor<T>& to, const GlobalTensor<T>& from,
                 const DataCopyExtParams& shape, const DataCopyPadExtParams<PrimT<T>>& padding,
                 vnpu::ascendc::Line line = {}) {
  using namespace vnpu::ascendc;
  if (kMode != PaddingMode::Normal) NotImplemented("PaddingMode::Compact", line);
  PostPaddedCopy(to.operand(), from.operand(line), shape, WithBits(padding), line);
}

template <typename T>
void DataCopyPad(const LocalTensor<T>& to, const GlobalTensor<T>& from, const DataCopyParams& shape,
                 const DataCopyPadParams& padding, vnpu::ascendc::Line line = {}) {
  using namespace vnpu::ascendc;
  PostPaddedCopy(to.operand(), from.operand(line), shape, padding, line);
}

template <typename T, PaddingMode kMode = PaddingMode::Normal>
void DataCopyPad(const GlobalTensor<T>& to, const LocalTensor<T>& from,
                 const DataCopyExtParams& shape, vnpu::ascendc::Line line = {}) {
  using namespace vnpu::ascendc;
  if (kMode != PaddingMode::Normal) NotImplemented("PaddingMode::Compact", line);
  PostPaddedCopy(to.operand(line), from.operand(), shape, {}, line);
}

template <typename T>
void DataCopyPad(const GlobalTensor<T>& to, const LocalTensor<T>& from, const DataCopyParams& shape,
                 vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostPaddedCopy(to.operand(line), from.operand(), shape, {}, line);
}

template <typename T, TPosition = TPosition::MAX>
void SetPadValue(T value) {
  vnpu::ascendc::SetPadBits(vnpu::ascendc::BitsOf(value));
}

template <typename T>
void SetAtomicType() {
  vnpu::ascendc::SetAtomic(vnpu::ascendc::DataTypeOf<T>());
}

template <typename T>
void SetAtomicAdd() {
  SetAtomicType<T>();
  vnpu::ascendc::SetAtomic(vnpu::Atomic::kAdd);
}

template <typename T>
void SetAtomicMax() {
  SetAtomicType<T>();
  vnpu::ascendc::SetAtomic(vnpu::Atomic::kMax);
}

template <typename T>
void SetAtomicMin() {
  SetAtomicType<T>();
  vnpu::ascendc::SetAtomic(vnpu::Atomic::kMin);
}

inline void SetAtomicNone() { vnpu::ascendc::SetAtomic(vnpu::Atomic::kNone); }
inline void DisableDmaAtomic() { SetAtomicNone(); }

// Fills GM on MTE3, through the last free bytes of UB.
template <typename T>
void InitOutput(const GlobalTensor<T>& to, uint64_t count, PrimT<T> value = {},
                vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostFill(to.operand(line), count, vnpu::ascendc::BitsOf(value), line);
}

template <typename T>
void Fill(const GlobalTensor<T>& to, uint64_t count, PrimT<T> value,
          vnpu::ascendc::Line line = {}) {
  InitOutput(to, count, value, line);
}

template <typename T>
void InitGlobalMemory(const GlobalTensor<T>& to, uint64_t count, PrimT<T> value,
                      vnpu::ascendc::Line line = {}) {
  InitOutput(to, count, value, line);
}

}  // namespace AscendC
