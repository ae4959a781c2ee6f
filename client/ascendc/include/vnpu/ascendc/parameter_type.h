// What a host that has no declaration of a kernel must know of its parameters. Not a stable
// interface.
#pragma once

#include <cstddef>
#include <type_traits>

namespace vnpu::ascendc {

template <int kFractionBits>
class Float16;

// Of a pointer, all but `is_pointer` describe what it points to.
struct ParameterType {
  bool is_pointer;
  bool is_const;
  bool is_class;
  // As NumPy has them: "int", "uint", "float", "bfloat" or "bool". Empty for what is no number.
  const char* family;
  size_t bytes;  // 0 for void and other incomplete types.
};

template <typename T, typename = void>
constexpr size_t kBytesIfComplete = 0;
template <typename T>
constexpr size_t
    kBytesIfComplete<T, std::void_t<std::enable_if_t<std::is_object_v<T>>, decltype(sizeof(T))>> =
        sizeof(T);

template <typename T>
constexpr const char* FamilyOf() {
  if constexpr (std::is_enum_v<T>) return FamilyOf<std::underlying_type_t<T>>();
  if (std::is_same_v<T, bool>) return "bool";
  if (std::is_integral_v<T>) return std::is_signed_v<T> ? "int" : "uint";
  if (std::is_floating_point_v<T> || std::is_same_v<T, Float16<10>>) return "float";
  return std::is_same_v<T, Float16<7>> ? "bfloat" : "";
}

template <typename Parameter>
constexpr ParameterType TypeOfParameter() {
  using Plain = std::decay_t<Parameter>;
  using Value = std::remove_pointer_t<Plain>;
  return {std::is_pointer_v<Plain>, std::is_const_v<Value>, std::is_class_v<Value>,
          FamilyOf<std::remove_cv_t<Value>>(), kBytesIfComplete<Value>};
}

}  // namespace vnpu::ascendc
