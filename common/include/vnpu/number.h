#pragma once

#include <cstdint>
#include <string>
#include <type_traits>
#include <variant>

#include "vnpu/types.h"

namespace vnpu {

// The value of one element, of any type, without losing the low bits of a 64-bit integer.
class Number {
 public:
  template <typename T, typename = std::enable_if_t<std::is_arithmetic_v<T>>>
  Number(T value) {  // Implicit, so that calls can take plain literals.
    if constexpr (std::is_floating_point_v<T>) {
      value_ = static_cast<double>(value);
    } else if constexpr (std::is_signed_v<T>) {
      value_ = static_cast<int64_t>(value);
    } else {
      value_ = static_cast<uint64_t>(value);
    }
  }

  static Number FromBits(DataType type, uint64_t bits);

  // Floating types round to the nearest, ties to even. Throws InvalidArgument if an integer type
  // cannot hold the value exactly.
  uint64_t ToBits(DataType type) const;
  double ToDouble() const;
  std::string ToString() const;

 private:
  std::variant<int64_t, uint64_t, double> value_;
};

}  // namespace vnpu
