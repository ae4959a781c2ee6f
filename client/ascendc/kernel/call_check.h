// The manual's rules for arguments that do not reach the server as the kernel gave them. A breach
// is a `bad-argument`, and the call goes on as it would on the device.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string_view>

#include "vnpu/ascendc/runtime.h"

namespace vnpu::ascendc {

class CallCheck {
 public:
  CallCheck(std::string_view call, Line line) : call_(call), line_(line) {}
  // It is silent on a core that skips `instruction`, and without `call` takes its name from it.
  CallCheck(const Instruction& instruction, Line line, std::string_view call = {})
      : instruction_(&instruction), call_(call), line_(line) {}

  // What a field that holds 0 to `most`, a power of two less one, makes of `value`. Kernels leave
  // anything in a field that has no effect.
  int64_t Fit(std::string_view field, int64_t value, int64_t most, bool has_effect = true) const {
    if (has_effect && (value & most) != value) Wraps(field, value, most);
    return value & most;
  }

  // For the rules that we have read only for the A2 and A3.
  template <typename... Args>
  void RequireOnA2(bool condition, fmt::format_string<Args...> format, Args... args) const {
    if (!condition) BreaksRuleOfA2(format, fmt::make_format_args(args...));
  }
  template <typename... Args>
  void Require(bool condition, fmt::format_string<Args...> format, Args... args) const {
    if (!condition) Breaks(format, fmt::make_format_args(args...));
  }

 private:
  void Wraps(std::string_view field, int64_t value, int64_t most) const;
  void BreaksRuleOfA2(fmt::string_view format, fmt::format_args args) const;
  void Breaks(fmt::string_view format, fmt::format_args args) const;

  const Instruction* instruction_ = nullptr;
  std::string_view call_;
  Line line_;
};

}  // namespace vnpu::ascendc
