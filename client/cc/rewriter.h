// Turns preprocessed Ascend C into C++. A pure function on text.
#pragma once

#include <string>
#include <string_view>

namespace vnpu::cc {

struct RewriteOptions {
  // The source tests macros such as __DAV_C220_VEC__, so it is not fit for cube cores.
  bool vector_build = false;
};

// Every token that is kept stays on its line. The rewriter
// - makes `kernel<<<...>>>(...)` a call of vnpu::ascendc::Launcher;
// - starts each __global__ function with the answer to a probe, and registers it by name;
// - makes ACLRT_LAUNCH_KERNEL need a symbol that the kernel's source defines;
// - gives the type of REGISTER_TILING_DEFAULT to a GET_TILING_DATA outside its scope;
// - removes __global__, __vector__, __cube__, __mix__(...) and [aicore];
// - places arrays in local memories, as local_arrays.h says;
// - drops `constexpr` from an `if` on the core type or tiling key, which are known only when run.
//
// Throws InvalidArgument, as "FILE:LINE: cause", for a launch that it cannot read.
std::string Rewrite(std::string_view source, const RewriteOptions& options = {});

}  // namespace vnpu::cc
