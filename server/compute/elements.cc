#include "server/compute/elements.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "server/compute/floats.h"

namespace vnpu::compute {
namespace {

template <typename T, typename Convert>
void WidenEach(const std::byte* elements, int count, double* values, Convert convert) {
  for (int i = 0; i < count; ++i) {
    T element;
    std::memcpy(&element, elements + i * sizeof(T), sizeof(T));
    values[i] = convert(element);
  }
}

template <typename T>
void WidenEach(const std::byte* elements, int count, double* values) {
  WidenEach<T>(elements, count, values, [](T element) { return element; });
}

double UnsignedToOdd(uint64_t value) {
  const int dropped = std::max(0, 11 - std::countl_zero(value));
  const uint64_t low = (uint64_t{1} << dropped) - 1;
  return static_cast<double>((value & ~low) | ((value & low) != 0 ? low + 1 : 0));
}

double SignedToOdd(int64_t value) {
  return value < 0 ? -UnsignedToOdd(0 - static_cast<uint64_t>(value)) : UnsignedToOdd(value);
}

template <typename Convert>
void NarrowEach(const double* values, int count, std::byte* elements, Convert convert) {
  for (int i = 0; i < count; ++i) {
    const auto element = convert(values[i]);
    std::memcpy(elements + i * sizeof(element), &element, sizeof(element));
  }
}

template <typename T>
T ToInteger(double value, Rounding rounding) {
  using Limits = std::numeric_limits<T>;
  if (std::isnan(value)) return 0;
  value = RoundToInteger(value, rounding);
  if (value >= static_cast<double>(Limits::max())) return Limits::max();
  return value <= static_cast<double>(Limits::min()) ? Limits::min() : static_cast<T>(value);
}

template <typename T>
void NarrowIntegers(const double* values, int count, Rounding rounding, std::byte* elements) {
  NarrowEach(values, count, elements, [=](double value) { return ToInteger<T>(value, rounding); });
}

struct FloatFormat {
  int digits;
  int least_exponent;  // Of a normal number.
  double largest;

  // To a value of the format, which a float holds exactly.
  float Round(double value, Rounding rounding) const {
    if (!std::isfinite(value)) return Canonical(static_cast<float>(value));
    const int exponent = static_cast<int>(std::bit_cast<uint64_t>(value) >> 52 & 0x7ff) - 1023;
    const int last_place = std::max(exponent, least_exponent) - (digits - 1);
    const double units = RoundToInteger(value * PowerOfTwo(-last_place), rounding);
    return static_cast<float>(std::clamp(units * PowerOfTwo(last_place), -largest, largest));
  }

  static double PowerOfTwo(int exponent) {
    return std::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52);
  }
};

constexpr FloatFormat kHalfFormat = {11, -14, 0x1.ffcp15};
constexpr FloatFormat kBfloat16Format = {8, -126, 0x1.fep127};
constexpr FloatFormat kFloatFormat = {24, -126, 0x1.fffffep127};

}  // namespace

double RoundToInteger(double value, Rounding rounding) {
  const double magnitude = std::abs(value);
  if (!(magnitude < 0x1p52)) return value;
  const auto whole = static_cast<int64_t>(magnitude);
  const double rest = magnitude - static_cast<double>(whole);
  const bool odd = (whole & 1) != 0;
  bool away = false;
  switch (rounding) {
    case Rounding::kNone:
    case Rounding::kRint:
      away = (rest > 0.5) | ((rest == 0.5) & odd);
      break;
    case Rounding::kFloor:
      away = (rest > 0) & (value < 0);
      break;
    case Rounding::kCeil:
      away = (rest > 0) & (value > 0);
      break;
    case Rounding::kRound:
      away = rest >= 0.5;
      break;
    case Rounding::kTrunc:
      break;
    case Rounding::kOdd:
      away = (rest > 0) & !odd;
      break;
  }
  return std::copysign(static_cast<double>(whole + (away ? 1 : 0)), value);
}

void Widen(const std::byte* elements, DataType type, int count, double* values) {
  switch (type) {
    case DataType::kUint8:
      return WidenEach<uint8_t>(elements, count, values);
    case DataType::kInt8:
      return WidenEach<int8_t>(elements, count, values);
    case DataType::kUint16:
      return WidenEach<uint16_t>(elements, count, values);
    case DataType::kInt16:
      return WidenEach<int16_t>(elements, count, values);
    case DataType::kUint32:
      return WidenEach<uint32_t>(elements, count, values);
    case DataType::kInt32:
      return WidenEach<int32_t>(elements, count, values);
    case DataType::kUint64:
      return WidenEach<uint64_t>(elements, count, values, UnsignedToOdd);
    case DataType::kInt64:
      return WidenEach<int64_t>(elements, count, values, SignedToOdd);
    case DataType::kHalf:
      return WidenEach<uint16_t>(elements, count, values, HalfToFloat);
    case DataType::kBfloat16:
      return WidenEach<uint16_t>(elements, count, values, Bfloat16ToFloat);
    case DataType::kFloat:
      return WidenEach<float>(elements, count, values);
    case DataType::kDouble:
      return WidenEach<double>(elements, count, values);
    case DataType::kInt4:
      for (int i = 0; i < count; ++i) {
        values[i] = ((std::to_integer<int>(elements[i / 2]) >> i % 2 * 4 & 15) ^ 8) - 8;
      }
  }
}

double Widen(uint64_t bits, DataType type) {
  double value = 0;
  Widen(reinterpret_cast<const std::byte*>(&bits), type, 1, &value);
  return value;
}

void Narrow(const double* values, int count, DataType type, Rounding rounding,
            std::byte* elements) {
  switch (type) {
    case DataType::kUint8:
      return NarrowIntegers<uint8_t>(values, count, rounding, elements);
    case DataType::kInt8:
      return NarrowIntegers<int8_t>(values, count, rounding, elements);
    case DataType::kUint16:
      return NarrowIntegers<uint16_t>(values, count, rounding, elements);
    case DataType::kInt16:
      return NarrowIntegers<int16_t>(values, count, rounding, elements);
    case DataType::kUint32:
      return NarrowIntegers<uint32_t>(values, count, rounding, elements);
    case DataType::kInt32:
      return NarrowIntegers<int32_t>(values, count, rounding, elements);
    case DataType::kUint64:
      return NarrowIntegers<uint64_t>(values, count, rounding, elements);
    case DataType::kInt64:
      return NarrowIntegers<int64_t>(values, count, rounding, elements);
    case DataType::kHalf:
      return NarrowEach(values, count, elements, [=](double value) {
        return FloatToHalf(kHalfFormat.Round(value, rounding));
      });
    case DataType::kBfloat16:
      return NarrowEach(values, count, elements, [=](double value) {
        return FloatToBfloat16(kBfloat16Format.Round(value, rounding));
      });
    case DataType::kFloat:
      return NarrowEach(values, count, elements,
                        [=](double value) { return kFloatFormat.Round(value, rounding); });
    case DataType::kDouble:
      return NarrowEach(values, count, elements, [](double value) { return value; });
    case DataType::kInt4:
      for (int i = 0; i < count; ++i) {
        const auto nibble = static_cast<std::byte>(
            std::clamp<int>(ToInteger<int8_t>(values[i], rounding), -8, 7) & 15);
        elements[i / 2] = i % 2 == 0 ? nibble : elements[i / 2] | nibble << 4;
      }
  }
}

}  // namespace vnpu::compute
