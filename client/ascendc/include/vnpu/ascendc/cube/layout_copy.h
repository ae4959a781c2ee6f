// The copies that lay matrices out for the cube, and those that fill its memories.
#pragma once

#include <cstdint>
#include <type_traits>

#include "vnpu/ascendc/copy.h"
#include "vnpu/ascendc/tensor.h"

namespace AscendC {

// Source strides and the matrix stride count elements, and the other two 32-byte blocks.
struct Nd2NzParams {
  constexpr Nd2NzParams() = default;
  constexpr Nd2NzParams(vnpu::ascendc::Narrow16 matrices, vnpu::ascendc::Narrow16 rows,
                        vnpu::ascendc::Narrow16 columns, vnpu::ascendc::Narrow16 source_matrix,
                        vnpu::ascendc::Narrow16 source_row, vnpu::ascendc::Narrow16 column_stride,
                        vnpu::ascendc::Narrow16 row_stride, vnpu::ascendc::Narrow16 matrix_stride)
      : ndNum(matrices),
        nValue(rows),
        dValue(columns),
        srcNdMatrixStride(source_matrix),
        srcDValue(source_row),
        dstNzC0Stride(column_stride),
        dstNzNStride(row_stride),
        dstNzMatrixStride(matrix_stride) {}

  vnpu::ascendc::Narrow16 ndNum = 0;
  vnpu::ascendc::Narrow16 nValue = 0;
  vnpu::ascendc::Narrow16 dValue = 0;
  vnpu::ascendc::Narrow16 srcNdMatrixStride = 0;
  vnpu::ascendc::Narrow16 srcDValue = 0;
  vnpu::ascendc::Narrow16 dstNzC0Stride = 0;
  vnpu::ascendc::Narrow16 dstNzNStride = 0;
  vnpu::ascendc::Narrow16 dstNzMatrixStride = 0;
};

// The source's columns are 16 elements wide. Its matrix stride counts 256 elements, its other
// stride 16, and the destination's strides one.
struct Nz2NdParamsFull {
  constexpr Nz2NdParamsFull() = default;
  constexpr Nz2NdParamsFull(vnpu::ascendc::Narrow16 matrices, vnpu::ascendc::Narrow16 rows,
                            vnpu::ascendc::Narrow16 columns, vnpu::ascendc::Narrow16 source_matrix,
                            vnpu::ascendc::Narrow16 source_column,
                            vnpu::ascendc::Narrow16 row_stride,
                            vnpu::ascendc::Narrow16 matrix_stride)
      : ndNum(matrices),
        nValue(rows),
        dValue(columns),
        srcNdMatrixStride(source_matrix),
        srcNStride(source_column),
        dstDStride(row_stride),
        dstNdMatrixStride(matrix_stride) {}

  vnpu::ascendc::Narrow16 ndNum = 1;
  vnpu::ascendc::Narrow16 nValue = 0;
  vnpu::ascendc::Narrow16 dValue = 0;
  vnpu::ascendc::Narrow16 srcNdMatrixStride = 1;
  vnpu::ascendc::Narrow16 srcNStride = 0;
  vnpu::ascendc::Narrow16 dstDStride = 0;
  vnpu::ascendc::Narrow16 dstNdMatrixStride = 1;
};

// Lengths and gaps count 32-byte blocks in L1, and fractals in L0A and L0B.
template <typename T>
struct InitConstValueParams {
  constexpr InitConstValueParams() = default;
  constexpr InitConstValueParams(uint16_t pieces, T value)
      : repeatTimes(pieces), initValue(value) {}
  constexpr InitConstValueParams(uint16_t pieces, uint16_t length, uint16_t gap, T value)
      : repeatTimes(pieces), blockNum(length), dstGap(gap), initValue(value) {}

  uint16_t repeatTimes = 0;
  uint16_t blockNum = 0;
  uint16_t dstGap = 0;
  T initValue = T();
};

}  // namespace AscendC

namespace vnpu::ascendc {

void PostNdToNz(const Operand& to, const Operand& from, const AscendC::Nd2NzParams& how, Line line);
void PostNzToNd(const Operand& to, const Operand& from, const AscendC::Nz2NdParamsFull& given,
                Line line);
// `bits` is an element.
void PostCubeFill(const Operand& to, int64_t pieces, int64_t length, int64_t gap, uint64_t bits,
                  Line line);
// From L1 into the bias table or the Fixpipe buffer, whose lengths count 64 and 128 bytes.
void PostTableCopy(const Operand& to, const Operand& from, const AscendC::DataCopyParams& how,
                   Line line);

}  // namespace vnpu::ascendc

namespace AscendC {

template <typename T, bool kSmallC0 = false>
void DataCopy(const LocalTensor<T>& to, const GlobalTensor<T>& from, const Nd2NzParams& how,
              vnpu::ascendc::Line line = {}) {
  if (kSmallC0) vnpu::ascendc::NotImplemented("DataCopy with enableSmallC0", line);
  vnpu::ascendc::PostNdToNz(to.operand(), from.operand(line), how, line);
}

template <typename T>
void DataCopy(const LocalTensor<T>& to, const LocalTensor<T>& from, const Nd2NzParams& how,
              vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostNdToNz(to.operand(), from.operand(), how, line);
}

template <typename T>
void DataCopy(const GlobalTensor<T>& to, const LocalTensor<T>& from, const Nz2NdParamsFull& how,
              vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostNzToNd(to.operand(line), from.operand(), how, line);
}

// A bias of halves, which become floats.
template <typename T, typename U, std::enable_if_t<!std::is_same_v<T, U>, int> = 0>
void DataCopy(const LocalTensor<T>& to, const LocalTensor<U>& from, const DataCopyParams& how,
              vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostTableCopy(to.operand(), from.operand(), how, line);
}

template <typename T, typename U = typename LocalTensor<T>::PrimType>
void Fill(const LocalTensor<T>& to, const InitConstValueParams<U>& how,
          vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostCubeFill(to.operand(), how.repeatTimes, how.blockNum, how.dstGap,
                              vnpu::ascendc::BitsOf(how.initValue), line);
}

template <typename T, typename U = typename LocalTensor<T>::PrimType>
void InitConstValue(const LocalTensor<T>& to, const InitConstValueParams<U>& how,
                    vnpu::ascendc::Line line = {}) {
  Fill(to, how, line);
}

}  // namespace AscendC
