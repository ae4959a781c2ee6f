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

// Call stacks are found through frame pointers, and a kernel's endless loop must stay one.
inline std::vector<std::string> WithCommonOptions(std::vector<std::string> options) {
  options.insert(options.end(),
                 {"-fno-omit-frame-pointer", "-fno-optimize-sibling-calls", "-fno-finite-loops"});
  return options;
}

inline std::vector<std::string> ClangInstrumentation(const std::filesystem::path& root) {
  // clang shortens a path that starts like the compilation's folder, and libbacktrace does not put
  // it back. No path starts like this spelling of the folder, which the runtime knows.
  const std::string folder = "/." + std::filesystem::current_path().string() + "/.";
  return WithCommonOptions({
      "-fdebug-compilation-dir=" + folder, "-fpass-plugin=" + PassPluginIn(root).string(),
      "-fno-delete-null-pointer-checks",  // Address 0 is the first byte of UB.
      "-fdebug-info-for-profiling",       // Full names for inlined functions.
  });
}

// The runtime defines the sanitizer's hooks. g++ calls none for a struct that is an argument or a
// result, unless it is copied by its constructor. A function split in two would seem to call
// itself.
inline std::vector<std::string> GxxInstrumentation() {
  return WithCommonOptions({"-fsanitize=thread", "--param=tsan-instrument-func-entry-exit=0",
                            "-Wno-tsan", "-fno-elide-constructors", "-fno-builtin-memcpy",
                            "-fno-builtin-memmove", "-fno-builtin-memset", "-fno-builtin-memcmp",
                            "-fno-partial-inlining"});
}

}  // namespace vnpu::cc
