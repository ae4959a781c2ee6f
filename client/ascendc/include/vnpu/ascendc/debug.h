// printf, assertions and dumps in a kernel.
#pragma once

#include <cstdint>
#include <cstdio>
#include <initializer_list>
#include <type_traits>

#include "vnpu/ascendc/tensor.h"

namespace vnpu::ascendc {

// Types that C's printf cannot take.
template <typename T>
constexpr bool kIsDeviceNumber = false;
template <int kBits>
constexpr bool kIsDeviceNumber<Float16<kBits>> = true;
template <typename T>
constexpr bool kIsDeviceNumber<Element<T>> = true;

// An argument as C would pass it.
template <typename T>
auto Promoted(const T& value) {
  if constexpr (std::is_enum_v<T>) {
    return +static_cast<std::underlying_type_t<T>>(value);
  } else if constexpr (std::is_null_pointer_v<T>) {
    return static_cast<const void*>(value);
  } else {
    return +value;
  }
}

// On the device an argument's own type says how wide it is, whatever the format says.
struct PrintArgument {
  template <typename T>
  PrintArgument(T value) : bytes(sizeof(T)), floating(std::is_floating_point_v<T>) {
    if constexpr (std::is_pointer_v<T>) {
      bits = reinterpret_cast<uintptr_t>(value);
      pointer = true;
    } else {
      number = static_cast<double>(value);
      if constexpr (std::is_integral_v<T>) bits = static_cast<uint64_t>(value);
    }
  }

  int bytes;
  bool floating;
  bool pointer = false;
  uint64_t bits = 0;
  double number = 0;
};

bool InKernel();
int PrintInKernel(const char* format, std::initializer_list<PrintArgument> arguments);
// Stops the launch; on the host, aborts as C's assert does.
[[noreturn]] void FailAssertion(const char* condition, Line line, const char* format,
                                std::initializer_list<PrintArgument> arguments);
void Dump(const Operand& start, uint32_t label, uint32_t count, Line line);

template <typename... Arguments>
int Print(const char* format, const Arguments&... arguments) {
  if (InKernel()) return PrintInKernel(format, {Promoted(arguments)...});
  return std::printf(format, Promoted(arguments)..., 0);  // The 0 quiets -Wformat-security.
}

template <typename... Arguments>
[[noreturn]] void Fail(const char* condition, Line line, const char* format = "",
                       const Arguments&... arguments) {
  FailAssertion(condition, line, format, {Promoted(arguments)...});
}

}  // namespace vnpu::ascendc

// The global printf stays C's, but for calls that C's cannot serve.
template <typename... Arguments,
          std::enable_if_t<(vnpu::ascendc::kIsDeviceNumber<Arguments> || ...), int> = 0>
int printf(const char* format, const Arguments&... arguments) {
  return vnpu::ascendc::Print(format, arguments...);
}

namespace AscendC {

using ::printf;

template <typename... Arguments,
          std::enable_if_t<!(vnpu::ascendc::kIsDeviceNumber<Arguments> || ...), bool> = true>
int printf(const char* format, const Arguments&... arguments) {
  return vnpu::ascendc::Print(format, arguments...);
}

template <typename... Arguments>
void PRINTF(const char* format, const Arguments&... arguments) {
  vnpu::ascendc::Print(format, arguments...);
}

template <typename T>
void DumpTensor(const LocalTensor<T>& tensor, uint32_t label, uint32_t count,
                vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::Dump(tensor.operand(), label, count, line);
}

template <typename T>
void DumpTensor(const GlobalTensor<T>& tensor, uint32_t label, uint32_t count,
                vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::Dump(tensor.operand(line), label, count, line);
}

[[noreturn]] inline void Trap(vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::Fault(vnpu::FindingKind::kIllegalInstruction, "the kernel called Trap", line);
}

}  // namespace AscendC

using AscendC::PRINTF;

#define ascendc_assert(condition, ...)                 \
  (static_cast<bool>(condition) ? static_cast<void>(0) \
                                : ::vnpu::ascendc::Fail(#condition, {}, ##__VA_ARGS__))
#ifndef ASSERT
#define ASSERT(...) ascendc_assert(__VA_ARGS__)
#endif
#define ASCENDC_ASSERT(condition, ...)       \
  do {                                       \
    if (!(condition)) {                      \
      __VA_ARGS__;                           \
      ::vnpu::ascendc::Fail(#condition, {}); \
    }                                        \
  } while (false)
#define KERNEL_LOG(level, ...) (::vnpu::ascendc::Print(__VA_ARGS__), ::vnpu::ascendc::Print("\n"))

#include <assert.h>  // NOLINT(modernize-deprecated-headers): ours, which now takes a message.
