// Finds the user's source lines from code addresses, if the program has line tables.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "vnpu/ascendc/runtime.h"

namespace vnpu::ascendc {

struct SourceFrame {
  std::string function;
  Line line;
};

// The frames in the user's own source, innermost first and with inlined calls. Each address is
// inside an instruction, so for a return address give the byte before.
std::vector<SourceFrame> UserFramesAt(std::span<const uintptr_t> addresses);

// Fills `addresses` from this thread's stack, also from a signal handler. Returns how many.
size_t CaptureStack(std::span<uintptr_t> addresses);

// The innermost line of the user's own source on this thread's stack.
std::optional<Line> FindUserLine();

}  // namespace vnpu::ascendc
