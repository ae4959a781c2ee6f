// Tiling data that is defined by macros. One struct serves the host, through its setters, and the
// kernel, through its fields.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

// The host code of load_op has its own versions of these, from vnpu/op_host/tiling_fields.h.
#ifndef VNPU_NOTE_TILING_FIELD
#define VNPU_NOTE_TILING_STRUCT(Name)
#define VNPU_NOTE_TILING_FIELD(Type, count, name)
#define REGISTER_TILING_DATA_CLASS(operator_name, Type)
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names.
#define BEGIN_TILING_DATA_DEF(Name)                                                 \
  struct Name {                                                                     \
    VNPU_NOTE_TILING_STRUCT(Name)                                                   \
    size_t GetDataSize() const { return sizeof(Name); }                             \
    void SaveToBuffer(void* buffer, size_t capacity) const {                        \
      std::memcpy(buffer, this, capacity < sizeof(Name) ? capacity : sizeof(Name)); \
    }
#define TILING_DATA_FIELD_DEF(Type, name)       \
  VNPU_NOTE_TILING_FIELD(Type, 0, name)         \
  void set_##name(Type value) { name = value; } \
  Type get_##name() const { return name; }      \
  Type name = {};
#define TILING_DATA_FIELD_DEF_ARR(Type, count, name)                               \
  VNPU_NOTE_TILING_FIELD(Type, count, name)                                        \
  void set_##name(const Type* values) { std::memcpy(name, values, sizeof(name)); } \
  Type* get_##name() { return name; }                                              \
  Type name[count] = {};
#define TILING_DATA_FIELD_DEF_STRUCT(Type, name) \
  VNPU_NOTE_TILING_FIELD(Type, 0, name)          \
  Type name = {};
#define END_TILING_DATA_DEF \
  }                         \
  ;
// NOLINTEND(bugprone-macro-parentheses)
