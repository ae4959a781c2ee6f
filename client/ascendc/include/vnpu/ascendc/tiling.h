// Reading tiling data, and choosing a branch by tiling key.
#pragma once

#include <cstdint>

namespace vnpu::ascendc {

uint64_t TilingKey();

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

// The vendor's build generates this type from host code. Here the kernel registers it, or the
// command line names it.
#ifndef VNPU_TILING_DATA
#define VNPU_TILING_DATA TypeGivenToREGISTER_TILING_DEFAULT
#endif

#define REGISTER_TILING_DEFAULT(...) \
  using TypeGivenToREGISTER_TILING_DEFAULT [[maybe_unused]] = __VA_ARGS__
// These only tell the vendor's framework how much to allocate.
#define REGISTER_TILING_FOR_TILINGKEY(keys, ...) static_assert(sizeof(__VA_ARGS__) > 0)
#define REGISTER_NONE_TILING static_assert(true)
#define TILING_KEY_LIST(...) static_assert(true)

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
#define TILING_KEY_VAR ::vnpu::ascendc::TilingKey()
#endif
#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))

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
