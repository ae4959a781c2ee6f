// What all built-ins and calls of the C API share: how they are declared, and their operands.
#pragma once

#include <cstdint>
#include <type_traits>

#include "vnpu/ascendc/runtime.h"
#include "vnpu/ascendc/scalar_types.h"

// Starts a built-in. Each is a template, so that a program's own function of that name wins. T and
// U are for those that take several element types.
#define VNPU_BUILT_IN template <typename T = void, typename U = void>

// Defines `void name(parameters...) { body; }`, where the body may use `line` and `caller`.
#define VNPU_DEFINE(name, parameters, ...)                          \
  VNPU_BUILT_IN void name(VNPU_UNWRAP parameters, Line line = {}) { \
    const LazyCaller<T> caller = {#name, line};                     \
    __VA_ARGS__;                                                    \
  }
#define VNPU_UNWRAP(...) __VA_ARGS__

namespace vnpu::ascendc {

// A call as the user wrote it.
struct Caller {
  const char* name;
  Line line;
};

// A Caller that depends on T. The compiler then checks the body of a built-in only if it is called,
// which more than halves the time that these headers take.
template <typename T>
using LazyCaller = typename std::conditional<true, Caller, T>::type;

// Built-ins take their numbers as int64_t, so that one which would wrap in its field is seen.
// Stops the launch unless `value` is from 0 to `most`.
void CheckField(const Caller& caller, const char* field, int64_t value, int64_t most);

// Converts to an unsigned field of any width, after CheckField. An int stands for one of at most 16
// bits, whose call checks it further: see narrow.h.
struct FieldValue {
  template <typename Field,
            typename = std::enable_if_t<std::is_unsigned_v<Field> || std::is_same_v<Field, int>>>
  operator Field() const {
    CheckField(caller, name, value, std::is_signed_v<Field> ? UINT16_MAX : static_cast<Field>(-1));
    return static_cast<Field>(value);
  }

  const Caller& caller;
  const char* name;
  int64_t value;
};

// A parameter of the built-in, for such a field. A stride that is not `used` may hold anything.
#define VNPU_FIELD(name) VNPU_FIELD_IF(true, name)
#define VNPU_FIELD_IF(used, name) (FieldValue{caller, #name, (used) ? (name) : 1})

// For macros, where a linter would read `Type* name` as a product.
template <typename T>
using Pointer = T*;

// A void pointer points to bytes.
template <typename T>
constexpr DataType PointeeType() {
  return DataTypeOf<std::conditional_t<std::is_void_v<T>, uint8_t, T>>();
}

inline void* PointerTo(uint64_t address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

// A pointer into a local memory is a byte offset, as LocalTensor::GetPhyAddr gives it. If it points
// into a local array, the operand ends where the array does.
Operand LocalOperand(Memory memory, const volatile void* address, DataType type,
                     const Caller& caller);

namespace built_in {}

}  // namespace vnpu::ascendc

using namespace vnpu::ascendc::built_in;
