#include "server/compute/elements.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "server/compute/floats.h"
#include "server/compute/layout.h"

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

// Each step below is a loop of its own over a repeat, without branches, so that it vectorises.

double Nearest(double magnitude) { return magnitude + 0x1p52 - 0x1p52; }

double Floor(double magnitude) {
  const double nearest = Nearest(magnitude);
  return nearest - (nearest > magnitude ? 1.0 : 0.0);
}

// round(magnitude, value) gives the result's magnitude. It is used only if there can be a fraction.
template <typename Round>
void RoundEach(std::span<double> values, Round round) {
  for (double& value : values) {
    const double magnitude = std::abs(value);
    const double rounded = round(magnitude, value);
    value = std::copysign(magnitude < 0x1p52 ? rounded : magnitude, value);
  }
}

// Truncates, then steps away from zero if away(whole, fraction, value).
template <typename Away>
void RoundAwayIf(std::span<double> values, Away away) {
  RoundEach(values, [=](double magnitude, double value) {
    const double whole = Floor(magnitude);
    return whole + (away(whole, magnitude - whole, value) ? 1.0 : 0.0);
  });
}

template <typename Convert>
void NarrowEach(std::span<const double> values, std::byte* elements, Convert convert) {
  for (size_t i = 0; i < values.size(); ++i) {
    const auto element = convert(values[i]);
    std::memcpy(elements + i * sizeof(element), &element, sizeof(element));
  }
}

template <typename T>
T Saturate(double value) {
  using Limits = std::numeric_limits<T>;
  constexpr auto kLowest = static_cast<double>(Limits::min());
  constexpr auto kHighest = static_cast<double>(Limits::max());
  // For 64 bits, kHighest has been rounded up and out of range.
  if (sizeof(T) == 8 && value >= kHighest) return Limits::max();
  return static_cast<T>(value != value ? 0 : std::min(std::max(value, kLowest), kHighest));
}

template <typename T>
void NarrowIntegers(std::span<double> values, Rounding rounding, std::byte* elements) {
  RoundToIntegers(values, rounding);
  NarrowEach(values, elements, [](double value) { return Saturate<T>(value); });
}

struct FloatFormat {
  int digits;
  double least_normal;
  double largest;
};

constexpr FloatFormat kHalfFormat = {11, 0x1p-14, 0x1.ffcp15};
constexpr FloatFormat kBfloat16Format = {8, 0x1p-126, 0x1.fep127};
constexpr FloatFormat kFloatFormat = {24, 0x1p-126, 0x1.fffffep127};

// Writes floats that `format` holds exactly.
void RoundToFormat(std::span<double> values, const FloatFormat& format, Rounding rounding,
                   std::byte* floats) {
  constexpr uint64_t kExponent = uint64_t{0x7ff} << 52;
  const double epsilon = 1.0 / (1 << (format.digits - 1));
  double last_places[kMaxLanes];
  for (size_t i = 0; i < values.size(); ++i) {
    const double magnitude = std::abs(values[i]);
    const double bounded = magnitude < HUGE_VAL ? std::min(magnitude, format.largest) : magnitude;
    const auto power = std::bit_cast<double>(std::bit_cast<uint64_t>(bounded) & kExponent);
    last_places[i] = std::min(std::max(power, format.least_normal), 0x1p127) * epsilon;
    values[i] = std::copysign(bounded, values[i]) / last_places[i];
  }
  RoundToIntegers(values, rounding);
  for (size_t i = 0; i < values.size(); ++i) values[i] *= last_places[i];
  NarrowEach(values, floats, [](double value) { return Canonical(static_cast<float>(value)); });
}

void NarrowTo16Bits(std::span<double> values, const FloatFormat& format, Rounding rounding,
                    Converter pack, std::byte* elements) {
  std::byte floats[kMaxLanes * sizeof(float)];
  RoundToFormat(values, format, rounding, floats);
  pack(elements, floats, std::ssize(values) / kGroupLanes);
}

void RoundAll(std::span<double> values, Rounding rounding) {
  switch (rounding) {
    case Rounding::kNone:
    case Rounding::kRint:
      return RoundEach(values, [](double magnitude, double) { return Nearest(magnitude); });
    case Rounding::kTrunc:
      return RoundEach(values, [](double magnitude, double) { return Floor(magnitude); });
    case Rounding::kFloor:
      return RoundAwayIf(values, [](double, double rest, double x) { return rest > 0 && x < 0; });
    case Rounding::kCeil:
      return RoundAwayIf(values, [](double, double rest, double x) { return rest > 0 && x > 0; });
    case Rounding::kRound:
      return RoundAwayIf(values, [](double, double rest, double) { return rest >= 0.5; });
    case Rounding::kOdd:
      return RoundAwayIf(values, [](double whole, double rest, double) {
        return rest > 0 && 2 * Nearest(whole / 2) == whole;
      });
  }
}

void WidenAll(const std::byte* elements, DataType type, int count, double* values) {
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
      if (count % kGroupLanes == 0) {
        std::byte floats[kMaxLanes * sizeof(float)];
        BestKernels().half_to_float(floats, elements, count / kGroupLanes);
        return WidenEach<float>(floats, count, values);
      }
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

}  // namespace

void RoundToIntegers(std::span<double> values, Rounding rounding) {
  Vectorised<RoundAll>(values, rounding);
}

void Widen(const std::byte* elements, DataType type, int count, double* values) {
  Vectorised<WidenAll>(elements, type, count, values);
}

double Widen(uint64_t bits, DataType type) {
  double value = 0;
  Widen(reinterpret_cast<const std::byte*>(&bits), type, 1, &value);
  return value;
}

void Narrow(std::span<double> values, DataType type, Rounding rounding, std::byte* elements) {
  switch (type) {
    case DataType::kUint8:
      return NarrowIntegers<uint8_t>(values, rounding, elements);
    case DataType::kInt8:
      return NarrowIntegers<int8_t>(values, rounding, elements);
    case DataType::kUint16:
      return NarrowIntegers<uint16_t>(values, rounding, elements);
    case DataType::kInt16:
      return NarrowIntegers<int16_t>(values, rounding, elements);
    case DataType::kUint32:
      return NarrowIntegers<uint32_t>(values, rounding, elements);
    case DataType::kInt32:
      return NarrowIntegers<int32_t>(values, rounding, elements);
    case DataType::kUint64:
      return NarrowIntegers<uint64_t>(values, rounding, elements);
    case DataType::kInt64:
      return NarrowIntegers<int64_t>(values, rounding, elements);
    case DataType::kHalf:
      return NarrowTo16Bits(values, kHalfFormat, rounding, BestKernels().float_to_half, elements);
    case DataType::kBfloat16:
      return NarrowTo16Bits(values, kBfloat16Format, rounding, BestKernels().float_to_bfloat16,
                            elements);
    case DataType::kFloat:
      return RoundToFormat(values, kFloatFormat, rounding, elements);
    case DataType::kDouble:
      return NarrowEach(values, elements, [](double value) { return value; });
    case DataType::kInt4:
      RoundToIntegers(values, rounding);
      for (size_t i = 0; i < values.size(); i += 2) {
        const auto nibble = [](double value) {
          return std::clamp<int>(Saturate<int8_t>(value), -8, 7) & 15;
        };
        elements[i / 2] = static_cast<std::byte>(nibble(values[i]) | nibble(values[i + 1]) << 4);
      }
  }
}

}  // namespace vnpu::compute
