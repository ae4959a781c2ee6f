// LocalTensor and GlobalTensor: addresses in the server's memories, not the data.
#pragma once

#include <cstdint>
#include <string>
#include <type_traits>

#include "vnpu/ascendc/element.h"
#include "vnpu/ascendc/position.h"
#include "vnpu/ascendc/runtime.h"
#include "vnpu/ascendc/scalar_types.h"
#include "vnpu/ascendc/shape_info.h"

namespace AscendC {

enum class CacheMode : uint8_t {
  CACHE_MODE_DISABLE = 0,
  CACHE_MODE_NORMAL = 1,
  CACHE_MODE_LAST = 2,
  CACHE_MODE_PERSISTENT = 4,
};
enum class CacheRwMode : uint8_t { READ = 1, WRITE = 2, RW = 3 };

using TBufHandle = uint8_t*;
using TTagType = int32_t;

// A local tensor without its element type. Kernels also fill one in by hand. Numbers count bytes.
struct TBuffAddr {
  uint32_t dataLen = 0;
  uint32_t bufferAddr = 0;
  TBufHandle bufferHandle = nullptr;  // The Buffer of a TPipe or pool, if it came from one.
  uint8_t logicPos = static_cast<uint8_t>(TPosition::MAX);  // MAX: the tensor has no memory.
  uint32_t limit = 0;  // vnpu's own: where the buffer ends, whatever dataLen says; 0 if unknown.
};

}  // namespace AscendC

namespace vnpu::ascendc {

// `offset` bytes on from a device address, in that address's allocation however far that is.
// Stops the launch if the address is in none.
Operand GlobalOperand(const volatile void* address, DataType type, Line line, int64_t offset = 0);

// Where a tensor's user tag is kept: with its buffer, so that it passes through a queue.
AscendC::TTagType& UserTagOf(AscendC::TBufHandle buffer, Line line);

void PrintElements(const Operand& start, uint32_t count, Line line);
// Returns 0 if the file was written.
int32_t WriteToFile(Operand start, uint32_t bytes, const std::string& path, Line line);

}  // namespace vnpu::ascendc

namespace AscendC {

template <typename T>
class LocalTensor : public vnpu::ascendc::Shaped {
  using Line = vnpu::ascendc::Line;

 public:
  using PrimType = PrimT<T>;

  LocalTensor() = default;
  explicit LocalTensor(const TBuffAddr& address) : address_(address) {}
  LocalTensor(TPosition position, uint32_t address, uint32_t elements) {
    address_.logicPos = static_cast<uint8_t>(position);
    InitBuffer(address, elements);
    // The rest of its last block is of no use to another tensor, and padded copies write it.
    address_.limit = (address + address_.dataLen + 31) / 32 * 32;
  }
  // For a TensorTrait, which gives the position and the size.
  template <typename Trait = T, typename = typename Trait::LiteLayoutType>
  explicit LocalTensor(uint32_t address)
      : LocalTensor(Trait::tPos, address, Trait().GetLayout().GetSize()) {}

  // `z = a * b`: an expression is anything with `AssignTo(const LocalTensor&) const`.
  template <typename Expression, typename = decltype(std::declval<const Expression&>().AssignTo(
                                     std::declval<const LocalTensor&>()))>
  const LocalTensor& operator=(const Expression& expression) const {
    expression.AssignTo(*this);
    return *this;
  }

  // Addresses wrap at 32 bits, as on the device.
  LocalTensor operator[](int64_t elements) const {
    LocalTensor rest = *this;
    rest.address_.bufferAddr += Bytes(elements);
    rest.address_.dataLen -= Bytes(elements);
    return rest;
  }
  template <typename U>
  LocalTensor<U> ReinterpretCast() const {
    return LocalTensor<U>(address_);
  }

  vnpu::ascendc::Element<PrimType> operator()(vnpu::ascendc::Index index) const {
    return {operand(index.value), index.line};
  }
  PrimType GetValue(int64_t index, Line line = {}) const {
    return vnpu::ascendc::FromBits<PrimType>(vnpu::ascendc::ReadScalar(operand(index), line));
  }
  template <typename U = PrimType>
  void SetValue(int64_t index, const U& value, Line line = {}) const {
    vnpu::ascendc::WriteScalar(operand(index), vnpu::ascendc::BitsOf(static_cast<PrimType>(value)),
                               line);
  }

  uint32_t GetSize() const {
    return static_cast<uint32_t>(vnpu::ascendc::ElementsIn<T>(address_.dataLen));
  }
  void SetSize(uint32_t elements) { address_.dataLen = Bytes(elements); }
  uint32_t GetLength() const { return address_.dataLen; }
  void SetBufferLen(uint32_t bytes) { address_.dataLen = bytes; }
  int32_t GetPosition() const { return address_.logicPos; }
  // The byte address in its memory, as on the device.
  uint64_t GetPhyAddr(int64_t elements = 0) const { return operand(elements).offset; }
  TBufHandle GetBufferHandle() const { return address_.bufferHandle; }

  void SetAddr(const TBuffAddr& address) { address_ = address; }
  template <typename U>
  void SetAddrWithOffset(const LocalTensor<U>& source, uint32_t elements) {
    address_ = source[elements].address_;
  }
  // Places the tensor by hand, in UB unless it has a position or gets one afterwards.
  void InitBuffer(uint32_t address, uint32_t elements) {
    const bool placed = GetPosition() != static_cast<int32_t>(TPosition::MAX);
    address_ = {Bytes(elements), address, nullptr,
                placed ? address_.logicPos : static_cast<uint8_t>(TPosition::VECCALC)};
  }

  void SetUserTag(TTagType tag, Line line = {}) const {
    vnpu::ascendc::UserTagOf(address_.bufferHandle, line) = tag;
  }
  TTagType GetUserTag(Line line = {}) const {
    return vnpu::ascendc::UserTagOf(address_.bufferHandle, line);
  }

  void Print(Line line = {}) const { Print(GetSize(), line); }
  void Print(uint32_t elements, Line line = {}) const {
    vnpu::ascendc::PrintElements(operand(), elements, line);
  }
  int32_t ToFile(const std::string& path, Line line = {}) const {
    return vnpu::ascendc::WriteToFile(operand(), GetLength(), path, line);
  }

  // For vnpu's own headers.
  vnpu::Operand operand(int64_t elements = 0) const {
    vnpu::Operand operand;
    operand.offset = static_cast<int32_t>(address_.bufferAddr + Bytes(elements));
    operand.limit = address_.limit;
    operand.memory = vnpu::ascendc::MemoryAt(static_cast<TPosition>(address_.logicPos));
    operand.type = vnpu::ascendc::DataTypeOf<T>();
    return operand;
  }

  TBuffAddr address_;

 private:
  static uint32_t Bytes(int64_t elements) {
    return static_cast<uint32_t>(vnpu::ascendc::BytesIn<T>(elements));
  }
};

template <typename T>
class GlobalTensor : public vnpu::ascendc::Shaped {
  using Line = vnpu::ascendc::Line;

 public:
  using PrimType = PrimT<T>;

  void SetGlobalBuffer(PrimType* address, uint64_t elements = 0) {
    address_ = base_ = address;
    offset_ = 0;
    bufferSize_ = elements;
  }

  GlobalTensor operator[](int64_t elements) const {
    GlobalTensor rest = *this;
    rest.address_ = GetPhyAddr(elements);
    rest.offset_ += vnpu::ascendc::BytesIn<T>(elements);
    if (bufferSize_ != 0) rest.bufferSize_ -= elements;
    return rest;
  }
  template <typename U>
  GlobalTensor<U> ReinterpretCast() const {
    GlobalTensor<U> view;
    view.SetGlobalBuffer(reinterpret_cast<PrimT<U>*>(address_),
                         vnpu::ascendc::ElementsIn<U>(vnpu::ascendc::BytesIn<T>(bufferSize_)));
    return view;
  }

  vnpu::ascendc::Element<PrimType> operator()(vnpu::ascendc::Index index) const {
    return {operand(index.line, index.value), index.line};
  }
  PrimType GetValue(int64_t index, Line line = {}) const {
    return vnpu::ascendc::FromBits<PrimType>(vnpu::ascendc::ReadScalar(operand(line, index), line));
  }
  void SetValue(int64_t index, PrimType value, Line line = {}) const {
    vnpu::ascendc::WriteScalar(operand(line, index), vnpu::ascendc::BitsOf(value), line);
  }

  uint64_t GetSize() const { return bufferSize_; }
  PrimType* GetPhyAddr(int64_t elements = 0) const {
    return address_ + vnpu::ascendc::BytesIn<T>(elements) / int64_t{sizeof(PrimType)};
  }
  // A hint about speed, which changes no value.
  template <CacheRwMode = CacheRwMode::RW>
  void SetL2CacheHint(CacheMode /*mode*/) const {}

  // For vnpu's own headers.
  vnpu::Operand operand(Line line, int64_t elements = 0) const {
    const bool from_base =
        reinterpret_cast<uintptr_t>(address_) == reinterpret_cast<uintptr_t>(base_) + offset_;
    return vnpu::ascendc::GlobalOperand(
        from_base ? base_ : address_, vnpu::ascendc::DataTypeOf<T>(), line,
        (from_base ? offset_ : 0) + vnpu::ascendc::BytesIn<T>(elements));
  }

  // Kernels also set these by hand.
  PrimType* address_ = nullptr;
  uint64_t bufferSize_ = 0;

 private:
  // How indexing got to address_, so that a wild index is still blamed on the right allocation.
  PrimType* base_ = nullptr;
  int64_t offset_ = 0;  // Bytes.
};

}  // namespace AscendC
