// Makes BEGIN_TILING_DATA_DEF tell the runner of each struct, so that the kernel gets the same one,
// whatever constants and aliases the host wrote it with. It must precede
// register/tilingdata_base.h.
#pragma once

#include <cstddef>
#include <typeinfo>

namespace vnpu::op_host {

// Types are given as pointers to them, since a struct is incomplete at its fields. `count` is 0
// except for an array. Both return true.
bool AddTilingField(const std::type_info& owner, const char* name, const std::type_info& type,
                    size_t count);
bool AddTilingStruct(const char* type_and_key, const std::type_info& data);

}  // namespace vnpu::op_host

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names.
#define VNPU_NOTE_TILING_STRUCT(Name) using VnpuSelf = Name;
#define VNPU_NOTE_TILING_FIELD(Type, count, name) \
  static inline const bool vnpu_field_##name =    \
      ::vnpu::op_host::AddTilingField(typeid(VnpuSelf*), #name, typeid(Type*), count);
#define REGISTER_TILING_DATA_CLASS(type_and_key, Data)                     \
  [[maybe_unused]] static const bool vnpu_tiling_##type_and_key##_##Data = \
      ::vnpu::op_host::AddTilingStruct(#type_and_key, typeid(Data*));
// NOLINTEND(bugprone-macro-parentheses)
