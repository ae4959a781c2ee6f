// The element types that Ascend C adds to C++.
#pragma once

#include <cstdint>
#include <type_traits>

#include "vnpu/types.h"

namespace vnpu::ascendc {

// A 16-bit IEEE-style number. It converts to and from the built-in types implicitly, rounding once,
// to the nearest and ties to even.
template <int kFractionBits>
class Float16 {
  template <typename T>
  using IfNumber = std::enable_if_t<std::is_convertible_v<T, double>, int>;
  // Mixed operands are left to the built-in operators, which a plain overload would rival.
  template <typename T>
  using IfSame = std::enable_if_t<std::is_same_v<T, Float16>, Float16>;

 public:
  Float16() = default;
  template <typename T, IfNumber<T> = 0>
  constexpr Float16(const T& value) : bits_(Encode(static_cast<double>(value))) {}

  constexpr operator float() const {
    const uint32_t sign = (bits_ & kSign) << 16;
    const uint32_t magnitude = bits_ & ~kSign;
    uint32_t wide = magnitude << (23 - kFractionBits);
    if (magnitude >= kInfinity) {
      wide |= 0x7f800000;
    } else if (kBias != 127) {
      constexpr float kRebias = __builtin_bit_cast(float, uint32_t{254 - kBias} << 23);
      wide = __builtin_bit_cast(uint32_t, __builtin_bit_cast(float, wide) * kRebias);
    }
    return __builtin_bit_cast(float, sign | wide);
  }
  constexpr float ToFloat() const { return *this; }

  constexpr Float16 operator-() const { return -ToFloat(); }
  constexpr Float16& operator+=(float other) { return Become(ToFloat() + other); }
  constexpr Float16& operator-=(float other) { return Become(ToFloat() - other); }
  constexpr Float16& operator*=(float other) { return Become(ToFloat() * other); }
  constexpr Float16& operator/=(float other) { return Become(ToFloat() / other); }
  constexpr Float16& operator++() { return *this += 1; }
  constexpr Float16& operator--() { return *this -= 1; }

  template <typename T>
  friend constexpr IfSame<T> operator+(T a, T b) {
    return a += b;
  }
  template <typename T>
  friend constexpr IfSame<T> operator-(T a, T b) {
    return a -= b;
  }
  template <typename T>
  friend constexpr IfSame<T> operator*(T a, T b) {
    return a *= b;
  }
  template <typename T>
  friend constexpr IfSame<T> operator/(T a, T b) {
    return a /= b;
  }

 private:
  static constexpr uint32_t kSign = 0x8000;
  static constexpr uint32_t kInfinity = 0x7fffU >> kFractionBits << kFractionBits;
  static constexpr int kBias = (1 << (14 - kFractionBits)) - 1;

  constexpr Float16& Become(float value) {
    bits_ = Encode(value);
    return *this;
  }

  static constexpr uint16_t Encode(double value) {
    constexpr uint64_t kOne = uint64_t{1} << 52;
    const auto wide = __builtin_bit_cast(uint64_t, value);
    const auto sign = static_cast<uint16_t>(wide >> 48 & kSign);
    const uint64_t fraction = wide & (kOne - 1);
    const int field = static_cast<int>(wide >> 52 & 0x7ff);
    if (field == 0x7ff && fraction != 0) return sign | kInfinity | 1U << (kFractionBits - 1);

    const int exponent = field - 1023 + kBias;
    const int dropped = 52 - kFractionBits + (exponent < 1 ? 1 - exponent : 0);
    if (dropped > 53) return sign;
    const uint64_t significand = kOne | fraction;
    const uint64_t bias = (uint64_t{1} << (dropped - 1)) - 1 + (significand >> dropped & 1);
    // The leading 1, and a carry out of rounding, both land in the exponent field.
    const uint64_t bits =
        (static_cast<uint64_t>(exponent < 1 ? 0 : exponent - 1) << kFractionBits) +
        ((significand + bias) >> dropped);
    return sign | (bits < kInfinity ? bits : kInfinity);
  }

  uint16_t bits_;
};

// Tensors pack two of these in a byte.
struct Int4 {
  Int4() = default;
  constexpr Int4(int value) : storage(static_cast<uint8_t>(value & 15)) {}
  constexpr operator int() const { return (storage ^ 8) - 8; }

  uint8_t storage;
};

template <typename T, typename = void>
struct Primitive {
  using Type = T;
};
template <typename Trait>
struct Primitive<Trait, std::void_t<typename Trait::LiteType>> {
  using Type = typename Trait::LiteType;
};

}  // namespace vnpu::ascendc

using half = vnpu::ascendc::Float16<10>;
using bfloat16_t = vnpu::ascendc::Float16<7>;

namespace AscendC {
using ::bfloat16_t;
using ::half;
using int4b_t = vnpu::ascendc::Int4;
using float16_t = half;
using float32_t = float;
// The 950's scale type, which code for several chips names. Here it is only a byte to copy.
enum class fp8_e8m0_t : uint8_t {};  // NOLINT(readability-identifier-naming)

// The element type of a TensorTrait, and any other type itself. It takes no part in deduction.
template <typename T>
using PrimT = typename vnpu::ascendc::Primitive<T>::Type;
}  // namespace AscendC

using AscendC::float32_t;
using AscendC::int4b_t;

namespace vnpu::ascendc {

// A type that the chip does not know counts as the unsigned integer of its size, or as bytes.
template <typename T>
constexpr DataType DataTypeOf() {
  using Plain = std::remove_cv_t<AscendC::PrimT<T>>;
  constexpr bool kSigned = std::is_signed_v<Plain>;
  if (std::is_same_v<Plain, half>) return DataType::kHalf;
  if (std::is_same_v<Plain, bfloat16_t>) return DataType::kBfloat16;
  if (std::is_same_v<Plain, float>) return DataType::kFloat;
  if (std::is_same_v<Plain, double>) return DataType::kDouble;
  if (std::is_same_v<Plain, int4b_t>) return DataType::kInt4;
  switch (sizeof(Plain)) {
    case 2:
      return kSigned ? DataType::kInt16 : DataType::kUint16;
    case 4:
      return kSigned ? DataType::kInt32 : DataType::kUint32;
    case 8:
      return kSigned ? DataType::kInt64 : DataType::kUint64;
    default:
      return kSigned ? DataType::kInt8 : DataType::kUint8;
  }
}

template <typename T>
constexpr int64_t BytesIn(int64_t elements) {
  if constexpr (DataTypeOf<T>() == DataType::kInt4) return elements / 2;
  return elements * int64_t{sizeof(AscendC::PrimT<T>)};
}

template <typename T>
constexpr int64_t ElementsIn(int64_t bytes) {
  if constexpr (DataTypeOf<T>() == DataType::kInt4) return bytes * 2;
  return bytes / int64_t{sizeof(AscendC::PrimT<T>)};
}

// An element as Instruction::scalar holds it, and back.
template <typename T>
uint64_t BitsOf(T value) {
  static_assert(sizeof(T) <= sizeof(uint64_t), "an element has at most 8 bytes");
  uint64_t bits = 0;
  __builtin_memcpy(&bits, &value, sizeof(T));
  return bits;
}

template <typename T>
T FromBits(uint64_t bits) {
  static_assert(sizeof(T) <= sizeof(uint64_t), "an element has at most 8 bytes");
  std::remove_cv_t<T> value;
  __builtin_memcpy(static_cast<void*>(&value), &bits, sizeof(T));
  return value;
}

}  // namespace vnpu::ascendc
