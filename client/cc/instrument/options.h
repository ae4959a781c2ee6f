// The compiler options under which a kernel's raw accesses reach the runtime. They go last, and
// only to the step that compiles preprocessed text.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace vnpu::cc {

// `root` is the folder with include/ and lib/.
inline std::filesystem::path PassPluginIn(const std::filesystem::path& root) {
  return root / "lib/vnpu/instrument-clang-19.so";
}

inline std::vector<std::string> ClangInstrumentation(const std::filesystem::path& /*root*/) {
  return {"-fno-omit-frame-pointer", "-fno-optimize-sibling-calls", "-fno-finite-loops",
          "-fno-delete-null-pointer-checks"};
}

inline std::vector<std::string> GxxInstrumentation() {
  return {"-fno-omit-frame-pointer", "-fno-optimize-sibling-calls", "-fno-finite-loops"};
}

}  // namespace vnpu::cc
