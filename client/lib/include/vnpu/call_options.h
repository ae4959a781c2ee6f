// What each call of a core takes beside its operands.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <source_location>
#include <string_view>

#include "vnpu/options.h"

namespace vnpu {

class KernelContext;
struct CallStack;

// The source line that findings name for an instruction; by default, the caller's.
struct Where {
  Where(std::source_location caller) : file(caller.file_name()), line(caller.line()) {}
  // `file` must outlive the Core. Without `text`, the line is read from the file if it exists.
  Where(const char* file, uint32_t line, std::string_view text = {}, bool library = false)
      : file(file), line(line), text(text), library(library) {}

  const char* file;
  uint32_t line;
  std::string_view text;
  bool library = false;  // A library issues the instruction on behalf of this line.

  // For vnpu's own front ends; not a stable interface. A stack must outlive the Core unchanged.
  const CallStack* stack = nullptr;
  const KernelContext* context = nullptr;
};

// Whether a call blocks: a timeout (30 s by default, zero for "do not wait"), or kPosted.
struct Wait {
  constexpr Wait() = default;
  template <typename Rep, typename Period>
  constexpr Wait(std::chrono::duration<Rep, Period> limit)
      : timeout(std::chrono::duration<double>(limit) < Duration::max()
                    ? std::chrono::duration_cast<Duration>(limit)
                    : Duration::max()) {}
  constexpr explicit Wait(std::nullopt_t /*posted*/) : timeout(std::nullopt) {}

  std::optional<Duration> timeout = std::chrono::seconds(30);
};

inline constexpr Wait kPosted{std::nullopt};

}  // namespace vnpu
