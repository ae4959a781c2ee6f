#pragma once

#include <cstdint>
#include <initializer_list>

namespace vnpu {

// A set of small enumerators.
template <typename T>
class EnumSet {
 public:
  constexpr EnumSet(std::initializer_list<T> members = {}) {
    for (const T member : members) Add(member);
  }

  constexpr void Add(T member) { bits_ |= 1U << static_cast<int>(member); }
  constexpr bool Has(T member) const {
    return static_cast<int>(member) < 32 && (bits_ >> static_cast<int>(member) & 1) != 0;
  }
  constexpr bool empty() const { return bits_ == 0; }
  constexpr bool operator==(const EnumSet&) const = default;
  constexpr EnumSet operator|(EnumSet other) const {
    other.bits_ |= bits_;
    return other;
  }

 private:
  uint32_t bits_ = 0;
};

}  // namespace vnpu
