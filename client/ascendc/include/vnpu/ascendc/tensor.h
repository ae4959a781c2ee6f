// LocalTensor and GlobalTensor: addresses in the server's memories, not the data.
#pragma once

#include <cstdint>
#include <type_traits>

#include "vnpu/ascendc/element.h"
#include "vnpu/ascendc/runtime.h"
#include "vnpu/ascendc/scalar_types.h"

namespace AscendC {

enum class TPosition : int32_t {
  GM,
  A1,
  A2,
  B1,
  B2,
  C1,
  C2,
  CO1,
  CO2,
  VECIN,
  VECOUT,
  VECCALC,
  LCM = VECCALC,
  SPM,
  SHM = SPM,
  TSCM,
  C2PIPE2GM,
  C2PIPE2LOCAL,
  MAX,
};
using QuePosition = TPosition;

enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };

enum class CacheMode : uint8_t {
  CACHE_MODE_DISABLE = 0,
  CACHE_MODE_NORMAL = 1,
  CACHE_MODE_LAST = 2,
  CACHE_MODE_PERSISTENT = 4,
};
enum class CacheRwMode : uint8_t { READ = 1, WRITE = 2, RW = 3 };

}  // namespace AscendC

namespace vnpu::ascendc {

// kNone for the bias table and the fixpipe buffer, which only matrix instructions use.
constexpr Memory MemoryAt(AscendC::TPosition position) {
  using AscendC::TPosition;
  switch (position) {
    case TPosition::GM:
      return Memory::GM;
    case TPosition::VECIN:
    case TPosition::VECOUT:
    case TPosition::VECCALC:
    case TPosition::CO2:
      return Memory::UB;
    case TPosition::A1:
    case TPosition::B1:
    case TPosition::C1:
    case TPosition::SPM:
    case TPosition::TSCM:
      return Memory::L1;
    case TPosition::A2:
      return Memory::L0A;
    case TPosition::B2:
      return Memory::L0B;
    case TPosition::CO1:
      return Memory::L0C;
    default:
      return Memory::kNone;
  }
}

// A local tensor without its element type. All numbers count bytes.
struct LocalView {
  AscendC::TPosition position = AscendC::TPosition::MAX;  // MAX: the tensor has no buffer.
  int32_t buffer = -1;                                    // Its number in the TPipe, if from one.
  int64_t offset = 0;
  int64_t size = 0;
  int64_t limit = 0;  // Where its buffer ends, whatever size the tensor is said to have.
};

// `offset` bytes on from a device address, in that address's allocation however far that is.
// Stops the launch if the address is in none.
Operand GlobalOperand(const volatile void* address, DataType type, Line line, int64_t offset = 0);

}  // namespace vnpu::ascendc

namespace AscendC {

template <typename T>
class LocalTensor {
  using Line = vnpu::ascendc::Line;

 public:
  using PrimType = T;

  LocalTensor() = default;
  LocalTensor(TPosition position, uint32_t address, uint32_t elements) {
    const int64_t bytes = vnpu::ascendc::BytesIn<T>(elements);
    // The rest of its last block is of no use to another tensor, and padded copies write it.
    view_ = {position, -1, address, bytes, (address + bytes + 31) / 32 * 32};
  }
  explicit LocalTensor(const vnpu::ascendc::LocalView& view) : view_(view) {}

  // `z = a * b`: an expression is anything with `AssignTo(const LocalTensor&) const`.
  template <typename Expression, typename = decltype(std::declval<const Expression&>().AssignTo(
                                     std::declval<const LocalTensor&>()))>
  const LocalTensor& operator=(const Expression& expression) const {
    expression.AssignTo(*this);
    return *this;
  }

  LocalTensor operator[](int64_t elements) const {
    vnpu::ascendc::LocalView view = view_;
    view.offset += vnpu::ascendc::BytesIn<T>(elements);
    view.size -= vnpu::ascendc::BytesIn<T>(elements);
    return LocalTensor(view);
  }
  template <typename U>
  LocalTensor<U> ReinterpretCast() const {
    return LocalTensor<U>(view_);
  }

  vnpu::ascendc::Element<T> operator()(vnpu::ascendc::Index index) const {
    return {(*this)[index.value].operand(), index.line};
  }
  T GetValue(int64_t index, Line line = {}) const {
    return vnpu::ascendc::FromBits<T>(vnpu::ascendc::ReadScalar((*this)[index].operand(), line));
  }
  template <typename U = T>
  void SetValue(int64_t index, const U& value, Line line = {}) const {
    vnpu::ascendc::WriteScalar((*this)[index].operand(),
                               vnpu::ascendc::BitsOf(static_cast<T>(value)), line);
  }

  uint32_t GetSize() const {
    return static_cast<uint32_t>(vnpu::ascendc::ElementsIn<T>(view_.size));
  }
  void SetSize(uint32_t elements) { view_.size = vnpu::ascendc::BytesIn<T>(elements); }
  uint32_t GetLength() const { return static_cast<uint32_t>(view_.size); }
  void SetBufferLen(uint32_t bytes) { view_.size = bytes; }
  int32_t GetPosition() const { return static_cast<int32_t>(view_.position); }
  // The byte address in its memory, as on the device.
  uint64_t GetPhyAddr(int64_t elements = 0) const { return (*this)[elements].view_.offset; }
  template <typename U>
  void SetAddrWithOffset(const LocalTensor<U>& source, uint32_t elements) {
    view_ = source[elements].view();
  }

  // For vnpu's own headers.
  const vnpu::ascendc::LocalView& view() const { return view_; }
  vnpu::Operand operand() const {
    vnpu::Operand operand;
    operand.offset = view_.offset;
    operand.limit = view_.limit;
    operand.memory = vnpu::ascendc::MemoryAt(view_.position);
    operand.type = vnpu::ascendc::DataTypeOf<T>();
    return operand;
  }

 private:
  vnpu::ascendc::LocalView view_;
};

template <typename T>
class GlobalTensor {
  using Line = vnpu::ascendc::Line;

 public:
  using PrimType = T;

  void SetGlobalBuffer(T* address, uint64_t elements = 0) {
    address_ = address;
    offset_ = 0;
    size_ = elements;
  }

  GlobalTensor operator[](int64_t elements) const {
    GlobalTensor view = *this;
    view.offset_ += vnpu::ascendc::BytesIn<T>(elements);
    if (size_ != 0) view.size_ -= elements;
    return view;
  }
  template <typename U>
  GlobalTensor<U> ReinterpretCast() const {
    GlobalTensor<U> view;
    view.SetGlobalBuffer(reinterpret_cast<U*>(GetPhyAddr()),
                         vnpu::ascendc::ElementsIn<U>(vnpu::ascendc::BytesIn<T>(size_)));
    return view;
  }

  vnpu::ascendc::Element<T> operator()(vnpu::ascendc::Index index) const {
    return {(*this)[index.value].operand(index.line), index.line};
  }
  T GetValue(int64_t index, Line line = {}) const {
    return vnpu::ascendc::FromBits<T>(
        vnpu::ascendc::ReadScalar((*this)[index].operand(line), line));
  }
  void SetValue(int64_t index, T value, Line line = {}) const {
    vnpu::ascendc::WriteScalar((*this)[index].operand(line), vnpu::ascendc::BitsOf(value), line);
  }

  uint64_t GetSize() const { return size_; }
  T* GetPhyAddr(int64_t elements = 0) const {
    return address_ + (offset_ + vnpu::ascendc::BytesIn<T>(elements)) / int64_t{sizeof(T)};
  }
  // A hint about speed, which changes no value.
  template <CacheRwMode = CacheRwMode::RW>
  void SetL2CacheHint(CacheMode /*mode*/) {}

  // For vnpu's own headers.
  vnpu::Operand operand(Line line) const {
    return vnpu::ascendc::GlobalOperand(address_, vnpu::ascendc::DataTypeOf<T>(), line, offset_);
  }

 private:
  T* address_ = nullptr;
  int64_t offset_ = 0;  // Bytes.
  uint64_t size_ = 0;
};

}  // namespace AscendC
