// The tiling structs that the vendor's build generates for a kernel from its host's
// BEGIN_TILING_DATA_DEF.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "client/cc/outline.h"

namespace vnpu::cc {

// For a source somewhere in op_kernel/, the files in the op_host/ beside it that define or register
// tiling data.
std::vector<std::filesystem::path> HostTilingFilesFor(const std::filesystem::path& source);

// A header with the structs of `host_files` that the kernel's source uses but does not define.
// Empty if there are none.
//
// The definitions are copied out, with the constants that they name, because the rest of those
// files is host code that a kernel cannot include.
std::string HostTilingHeader(const std::vector<std::filesystem::path>& host_files,
                             const Outline& kernel_source);

}  // namespace vnpu::cc
