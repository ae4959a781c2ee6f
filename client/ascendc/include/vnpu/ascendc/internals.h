// Parts of the vendor's library that its manual does not list, but that public kernels call. Each
// does what those uses imply.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/builtins/call.h"
#include "vnpu/ascendc/control.h"
#include "vnpu/ascendc/copy.h"
#include "vnpu/ascendc/vector.h"

namespace vnpu::ascendc {

template <typename T>
Operand InUb(const T* address, const Caller& caller) {
  return LocalOperand(Memory::UB, address, DataTypeOf<T>(), caller);
}

template <typename T>
AscendC::LocalTensor<T> TensorAt(T* address, const Caller& caller) {
  const Operand operand = InUb(address, caller);
  AscendC::LocalTensor<T> tensor;
  tensor.InitBuffer(operand.offset, 0);
  tensor.address_.limit = operand.limit;
  return tensor;
}

}  // namespace vnpu::ascendc

namespace AscendC {

class AscendCUtils {
 public:
  template <typename T, bool kSetMask = true>
  static void SetMask(uint64_t high, uint64_t low) {
    if (kSetMask) SetVectorMask<T>(high, low);
  }
  template <typename T, bool kSetMask = true>
  static void SetMask(int32_t lanes) {
    if (kSetMask) SetVectorMask<T>(lanes);
  }
  static void ResetMask() { AscendC::ResetMask(); }
  static void SetOverflow(uint64_t allowed) {
    SetSaturationFlag<SaturationMode::FLOAT>(allowed == 0);
  }

  static constexpr int32_t GetBitSize(int32_t bytes) { return bytes * 8; }
  static constexpr int32_t GetC0Size() { return 32; }
  static constexpr int32_t GetC0Count(int32_t element_bytes) { return GetC0Size() / element_bytes; }
};

// The API's calls on pointers instead of tensors. A last number is a hint for the L2 cache.

template <typename T>
void DataCopyGM2UBImpl(T* to, const T* from, const DataCopyParams& shape, uint8_t /*cache*/ = 0,
                       vnpu::ascendc::Line line = {}) {
  using namespace vnpu::ascendc;
  PostCopy(InUb(to, {__func__, line}), GlobalOperand(from, DataTypeOf<T>(), line), shape, line);
}

template <typename T>
void DataCopyUB2GMImpl(T* to, const T* from, const DataCopyParams& shape, uint8_t /*cache*/ = 0,
                       vnpu::ascendc::Line line = {}) {
  using namespace vnpu::ascendc;
  PostCopy(GlobalOperand(to, DataTypeOf<T>(), line), InUb(from, {__func__, line}), shape, line);
}

template <typename T>
void DataCopyPadGm2UBImpl(T* to, const T* from, const DataCopyExtParams& shape,
                          const DataCopyPadExtParams<T>& padding, uint8_t /*cache*/ = 0,
                          vnpu::ascendc::Line line = {}) {
  using namespace vnpu::ascendc;
  PostPaddedCopy(InUb(to, {__func__, line}), GlobalOperand(from, DataTypeOf<T>(), line), shape,
                 WithBits(padding), line);
}

template <typename T>
void DataCopyPadGm2UBImpl(T* to, const T* from, const DataCopyParams& shape,
                          const DataCopyPadParams& padding, uint8_t /*cache*/ = 0,
                          vnpu::ascendc::Line line = {}) {
  using namespace vnpu::ascendc;
  PostPaddedCopy(InUb(to, {__func__, line}), GlobalOperand(from, DataTypeOf<T>(), line), shape,
                 padding, line);
}

template <typename T>
void DataCopyPadUB2GMImpl(T* to, const T* from, const DataCopyExtParams& shape,
                          uint8_t /*cache*/ = 0, vnpu::ascendc::Line line = {}) {
  using namespace vnpu::ascendc;
  PostPaddedCopy(GlobalOperand(to, DataTypeOf<T>(), line), InUb(from, {__func__, line}), shape, {},
                 line);
}

template <typename T>
void DataCopyPadUB2GMImpl(T* to, const T* from, const DataCopyParams& shape, uint8_t /*cache*/ = 0,
                          vnpu::ascendc::Line line = {}) {
  using namespace vnpu::ascendc;
  PostPaddedCopy(GlobalOperand(to, DataTypeOf<T>(), line), InUb(from, {__func__, line}), shape, {},
                 line);
}

template <typename T>
void DuplicateImpl(T* dst, PrimT<T> scalar, int32_t count, vnpu::ascendc::Line line = {}) {
  Duplicate(vnpu::ascendc::TensorAt(dst, {__func__, line}), scalar, count, line);
}

template <typename T, typename U>
void CastImpl(T* dst, U* src, RoundMode mode, uint32_t count, vnpu::ascendc::Line line = {}) {
  using vnpu::ascendc::TensorAt;
  Cast(TensorAt(dst, {__func__, line}), TensorAt(src, {__func__, line}), mode, count, line);
}

#define VNPU_WITH_SCALAR(Name)                                                                     \
  template <typename T>                                                                            \
  void Name##Impl(T* dst, T* src, PrimT<T> scalar, int32_t count, vnpu::ascendc::Line line = {}) { \
    using vnpu::ascendc::TensorAt;                                                                 \
    Name(TensorAt(dst, {__func__, line}), TensorAt(src, {__func__, line}), scalar, count, line);   \
  }
VNPU_WITH_SCALAR(Adds)
VNPU_WITH_SCALAR(Muls)
#undef VNPU_WITH_SCALAR

template <typename T>
void MulImpl(T* dst, T* src0, T* src1, int32_t count, vnpu::ascendc::Line line = {}) {
  using vnpu::ascendc::TensorAt;
  const vnpu::ascendc::Caller caller = {__func__, line};
  Mul(TensorAt(dst, caller), TensorAt(src0, caller), TensorAt(src1, caller), count, line);
}

inline void SetMaskNormImpl() { SetMaskNorm(); }

}  // namespace AscendC
