// The host's compiler, and what it must be told in order to build for vnpu.
#pragma once

#include <filesystem>
#include <string>

#include "client/cc/arguments.h"
#include "client/cc/process.h"

namespace vnpu::cc {

// The folder with include/ and lib/: the program's own in a build tree, its parent once installed.
// Throws InvalidArgument if the headers are in neither.
std::filesystem::path FindRoot();

// clang 19 if it is installed and can serve this command line, and otherwise g++.
std::string DefaultCompiler(const Invocation& invocation);

class Toolchain {
 public:
  // `invocation` must outlive it.
  Toolchain(std::string compiler, const Invocation& invocation);

  // Whether the preprocessor's `file` is neither one of our headers nor the system's.
  bool IsUsersFile(const std::string& file) const;

  // The compiler with our defaults, which the user's options follow and so overrule.
  Command Start() const;
  // Each of these comes last in the command of its step.
  Command PreprocessorOptions() const;
  Command CodeOptions() const;
  Command LinkerOptions() const;

 private:
  std::string compiler_;
  const Invocation& invocation_;
  std::filesystem::path root_ = FindRoot();
  std::filesystem::path headers_ = root_ / "include/vnpu-ascendc";
  bool is_clang_;
};

}  // namespace vnpu::cc
