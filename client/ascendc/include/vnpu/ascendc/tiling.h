// Reading tiling data, and choosing a branch by tiling key.
#pragma once

#include <cstdint>

// A plain name, which counts as 0 in `#if`. vnpu cc then compiles once more for each key.
extern uint64_t vnpu_tiling_key;
// Shows vnpu cc where TILING_KEY_IS stood, also if the command line has made the key a number.
constexpr int vnpu_key_test = 0;

namespace vnpu::ascendc {

// Leaves the keys of TILING_KEY_LIST where vnpu cc finds them.
template <typename... Keys>
constexpr bool ListsTilingKeys(Keys... /*keys*/) {
  return true;
}

template <typename T>
struct Boxed {
  T value;  // May be an array.
};

template <typename T>
Boxed<T> CopyOf(const void* address) {
  Boxed<T> copy;
  __builtin_memcpy(static_cast<void*>(&copy), address, sizeof(T));
  return copy;
}

// COPY_TILING_WITH_STRUCT takes a member or its address.
template <typename T>
const void* AddressOf(const T& member) {
  return &member;
}
template <typename T>
const void* AddressOf(T* address) {
  return address;
}

}  // namespace vnpu::ascendc

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names.

// The kernel registers this type, or the command line names it, or vnpu cc takes it from the host's
// BEGIN_TILING_DATA_DEF.
#ifndef VNPU_TILING_DATA
#define VNPU_TILING_DATA TypeGivenToREGISTER_TILING_DEFAULT
#endif

#define REGISTER_TILING_DEFAULT(...) \
  using TypeGivenToREGISTER_TILING_DEFAULT [[maybe_unused]] = __VA_ARGS__
// These only tell the vendor's framework how much to allocate.
#define REGISTER_TILING_FOR_TILINGKEY(keys, ...) static_assert(sizeof(__VA_ARGS__) > 0)
#define REGISTER_NONE_TILING static_assert(true)
#define TILING_KEY_LIST(...) static_assert(::vnpu::ascendc::ListsTilingKeys(__VA_ARGS__))

#ifndef GET_TILING_DATA_WITH_STRUCT
#define GET_TILING_DATA_WITH_STRUCT(Type, name, address) \
  [[maybe_unused]] Type name = ::vnpu::ascendc::CopyOf<Type>(address).value;
#endif
#ifndef GET_TILING_DATA
#define GET_TILING_DATA(name, address) GET_TILING_DATA_WITH_STRUCT(VNPU_TILING_DATA, name, address)
#endif
#define GET_TILING_DATA_MEMBER(Type, member, name, address)                   \
  auto vnpu_copy_of_##name = ::vnpu::ascendc::CopyOf<decltype(Type::member)>( \
      &reinterpret_cast<const Type*>(address)->member);                       \
  auto& name = vnpu_copy_of_##name.value;
#define GET_TILING_DATA_PTR_WITH_STRUCT(Type, name, address) \
  Type* name = reinterpret_cast<Type*>(address);
#define COPY_TILING_WITH_STRUCT(Type, source, name)                                             \
  auto vnpu_copy_of_##name = ::vnpu::ascendc::CopyOf<Type>(::vnpu::ascendc::AddressOf(source)); \
  auto* name = &vnpu_copy_of_##name.value;
#define COPY_TILING_WITH_ARRAY(Type, count, source, name) \
  COPY_TILING_WITH_STRUCT(Type[count], source, name)

#ifndef TILING_KEY_VAR
#define TILING_KEY_VAR vnpu_tiling_key
#endif
#define TILING_KEY_IS(key) (vnpu_key_test + TILING_KEY_VAR == (key))

// NOLINTEND(bugprone-macro-parentheses)

// What -DORIG_DTYPE_X=... is compared with, also in #if.
#define DT_FLOAT 0
#define DT_FLOAT16 1
#define DT_INT8 2
#define DT_INT32 3
#define DT_UINT8 4
#define DT_INT16 6
#define DT_UINT16 7
#define DT_UINT32 8
#define DT_INT64 9
#define DT_UINT64 10
#define DT_DOUBLE 11
#define DT_BOOL 12
#define DT_BF16 27
#define DT_INT4 29

// What -DFORMAT_X=... is compared with. Other sources are free to define these names themselves.
#ifdef __VNPU_FORMATS__
#define FORMAT_NCHW 0
#define FORMAT_NHWC 1
#define FORMAT_ND 2
#define FORMAT_NC1HWC0 3
#define FORMAT_FRACTAL_Z 4
#define FORMAT_HWCN 16
#define FORMAT_NDHWC 27
#define FORMAT_FRACTAL_NZ 29
#define FORMAT_NCDHW 30
#define FORMAT_DHWCN 31
#define FORMAT_NDC1HWC0 32
#define FORMAT_FRACTAL_Z_3D 33
#endif
