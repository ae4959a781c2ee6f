// Compiles one C++ or Ascend C source.
//
// The rewriter works between the preprocessor and the compiler proper, so launches in headers and
// macros need no special care.
#pragma once

#include <filesystem>

#include "client/cc/arguments.h"
#include "client/cc/toolchain.h"

namespace vnpu::cc {

// Writes to `output` what the invocation's goal asks for: an object, unless it stops earlier.
// Throws StepFailed.
void CompileSource(const Invocation& invocation, const Toolchain& toolchain,
                   const std::filesystem::path& source, const std::filesystem::path& output);

}  // namespace vnpu::cc
