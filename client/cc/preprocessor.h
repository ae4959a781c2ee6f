// Preprocesses one source, with the headers that the vendor's build would have generated for it.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "client/cc/arguments.h"
#include "client/cc/entries.h"
#include "client/cc/outline.h"
#include "client/cc/process.h"
#include "client/cc/toolchain.h"

namespace vnpu::cc {

// Writes aclrtlaunch_KERNEL.h into `folder`, unless it is there.
void WriteLaunchHeader(const std::filesystem::path& folder, std::string_view kernel);

class Preprocessor {
 public:
  // The first two must outlive it.
  Preprocessor(const Invocation& invocation, const Toolchain& toolchain,
               std::filesystem::path source);

  // Throws StepFailed.
  std::string Run(const Variant& variant);
  // Adds the host's tiling structs to later runs. Returns false if `outline` lacks none.
  bool SupplyHostTiling(const Outline& outline);
  // Writes the file that -MD asks for, if it does, covering all the runs so far.
  void WriteDependencies() const;

 private:
  const Invocation& invocation_;
  const Toolchain& toolchain_;
  std::filesystem::path source_;
  TemporaryDirectory folder_;
  Command options_;
  std::vector<std::filesystem::path> host_files_;
  std::string rules_;  // For make.
};

}  // namespace vnpu::cc
