// AscendC::Std and the other type traits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>

#include "vnpu/ascendc/scalar_types.h"

// The standard library, and what the vendor's adds to it or does differently.
namespace AscendC::Std {

using namespace std;

template <size_t kValue>
using Int = integral_constant<size_t, kValue>;
template <typename A, typename B>
using IsSame = is_same<A, B>;

template <typename T>
using remove_cvref = remove_cv<remove_reference_t<T>>;
template <typename T>
using remove_cvref_t = typename remove_cvref<T>::type;

// NOLINTBEGIN(readability-identifier-naming): the vendor names these.
template <typename T, typename... Choices>
struct is_one_of : bool_constant<(is_same_v<T, Choices> || ...)> {};
template <typename T, typename... Choices>
inline constexpr bool is_one_of_v = is_one_of<T, Choices...>::value;

template <typename T>
struct is_floating_point : is_one_of<remove_cv_t<T>, half, bfloat16_t, float, double, long double> {
};
template <typename T>
inline constexpr bool is_floating_point_v = is_floating_point<T>::value;

template <typename T>
struct is_tuple : false_type {};
template <typename... Parts>
struct is_tuple<tuple<Parts...>> : true_type {};
template <typename T>
inline constexpr bool is_tuple_v = is_tuple<remove_cvref_t<T>>::value;
// NOLINTEND(readability-identifier-naming)

template <typename... Any>
inline constexpr bool always_false_v = false;

using ignore_t = remove_cv_t<decltype(ignore)>;

// Unlike the standard's, these return a value, and take any two types.
template <typename A, typename B>
constexpr auto(min)(const A& a, const B& b) {
  return b < a ? b : a;
}
template <typename A, typename B>
constexpr auto(max)(const A& a, const B& b) {
  return a < b ? b : a;
}

template <typename A, typename B>
constexpr auto ceil_division(const A& a, const B& b) {
  return b == 0 ? 0 : (a + b - 1) / b;
}
template <typename A, typename B>
constexpr auto ceil_align(const A& a, const B& b) {
  return ceil_division(a, b) * b;
}

}  // namespace AscendC::Std

namespace AscendC {

using TrueType = std::true_type;
using FalseType = std::false_type;

template <typename A, typename B>
using IsSameType = std::is_same<A, B>;
template <typename A, typename B>
inline constexpr bool IsSameTypeV = std::is_same_v<A, B>;
template <typename T, typename... Choices>
inline constexpr bool IsTypeOneOfV = Std::is_one_of_v<T, Choices...>;
template <bool kCondition, typename A, typename B>
using Conditional = std::conditional<kCondition, A, B>;

template <typename T, typename... Supported>
constexpr bool SupportType() {
  return Std::is_one_of_v<T, Supported...>;
}

template <typename T>
struct SizeOfBits : std::integral_constant<uint32_t, vnpu::ascendc::BytesIn<T>(8)> {};

}  // namespace AscendC
