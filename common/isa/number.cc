#include "vnpu/number.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <optional>

#include "common/isa/names.h"
#include "vnpu/error.h"

namespace vnpu {
namespace {

// A 16-bit floating format. Rounding straight from double avoids rounding twice through float.
struct Format16 {
  int fraction_bits;
  int bias;

  uint64_t Infinity() const { return 0x7fffU >> fraction_bits << fraction_bits; }

  uint64_t Encode(double value) const {
    const uint64_t sign = std::signbit(value) ? 0x8000 : 0;
    if (std::isnan(value)) return sign | Infinity() | 1U << (fraction_bits - 1);
    if (std::isinf(value)) return sign | Infinity();
    const int exponent = std::max(std::ilogb(value), 1 - bias);
    // The significand's leading 1, and a carry out of rounding, both land in the exponent field.
    const auto significand = static_cast<uint64_t>(
        std::nearbyint(std::ldexp(std::abs(value), fraction_bits - exponent)));
    const uint64_t bits =
        (static_cast<uint64_t>(exponent + bias - 1) << fraction_bits) + significand;
    return sign | std::min(bits, Infinity());
  }

  double Decode(uint64_t bits) const {
    const uint64_t magnitude = bits & 0x7fff;
    const double sign = (bits & 0x8000) != 0 ? -1 : 1;
    if (magnitude > Infinity()) return std::numeric_limits<double>::quiet_NaN();
    if (magnitude == Infinity()) return sign * std::numeric_limits<double>::infinity();
    const int field = std::max(static_cast<int>(magnitude >> fraction_bits), 1);
    const uint64_t significand = magnitude - (static_cast<uint64_t>(field - 1) << fraction_bits);
    return sign * std::ldexp(static_cast<double>(significand), field - bias - fraction_bits);
  }
};

constexpr Format16 kHalfFormat{10, 15};
constexpr Format16 kBfloat16Format{7, 127};

bool IsSigned(DataType type) {
  using enum DataType;
  return type == kInt4 || type == kInt8 || type == kInt16 || type == kInt32 || type == kInt64;
}

int BitsIn(DataType type) { return type == DataType::kInt4 ? 4 : 8 * SizeOf(type); }

uint64_t MaskOf(DataType type) { return ~uint64_t{0} >> (64 - BitsIn(type)); }

std::optional<uint64_t> IntegerBits(uint64_t value, DataType type) {
  if (value > MaskOf(type) >> (IsSigned(type) ? 1 : 0)) return std::nullopt;
  return value;
}

std::optional<uint64_t> IntegerBits(int64_t value, DataType type) {
  if (value >= 0) return IntegerBits(static_cast<uint64_t>(value), type);
  if (!IsSigned(type) || value >> (BitsIn(type) - 1) != -1) return std::nullopt;
  return static_cast<uint64_t>(value) & MaskOf(type);
}

std::optional<uint64_t> IntegerBits(double value, DataType type) {
  if (value != std::trunc(value) || value < -0x1p63 || value >= 0x1p64) return std::nullopt;
  return value < 0 ? IntegerBits(static_cast<int64_t>(value), type)
                   : IntegerBits(static_cast<uint64_t>(value), type);
}

}  // namespace

Number Number::FromBits(DataType type, uint64_t bits) {
  switch (type) {
    case DataType::kHalf:
      return kHalfFormat.Decode(bits);
    case DataType::kBfloat16:
      return kBfloat16Format.Decode(bits);
    case DataType::kFloat:
      return std::bit_cast<float>(static_cast<uint32_t>(bits));
    case DataType::kDouble:
      return std::bit_cast<double>(bits);
    default:
      if (!IsSigned(type)) return bits & MaskOf(type);
      const int unused = 64 - BitsIn(type);
      return static_cast<int64_t>(bits << unused) >> unused;
  }
}

uint64_t Number::ToBits(DataType type) const {
  switch (type) {
    case DataType::kHalf:
      return kHalfFormat.Encode(ToDouble());
    case DataType::kBfloat16:
      return kBfloat16Format.Encode(ToDouble());
    case DataType::kFloat:
      return std::bit_cast<uint32_t>(static_cast<float>(ToDouble()));
    case DataType::kDouble:
      return std::bit_cast<uint64_t>(ToDouble());
    default:
      const auto bits = std::visit([type](auto value) { return IntegerBits(value, type); }, value_);
      if (!bits) throw InvalidArgument(fmt::format("{} cannot hold {}", Name(type), ToString()));
      return *bits;
  }
}

double Number::ToDouble() const {
  return std::visit([](auto value) { return static_cast<double>(value); }, value_);
}

std::string Number::ToString() const {
  return std::visit([](auto value) { return fmt::format("{}", value); }, value_);
}

}  // namespace vnpu
