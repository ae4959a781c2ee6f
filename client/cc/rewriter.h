// Turns preprocessed Ascend C into C++. A pure function on text.
#pragma once

#include <string>
#include <string_view>

#include "client/cc/branch_notes.h"
#include "client/cc/entries.h"
#include "client/cc/outline.h"

namespace vnpu::cc {

// The alias that REGISTER_TILING_DEFAULT declares, and GET_TILING_DATA uses.
constexpr std::string_view kTilingType = "TypeGivenToREGISTER_TILING_DEFAULT";

struct RewriteOptions {
  FileFilter is_users;
  // What g_coreType is in the user's files: AIC, AIV or MIX. Empty leaves it to run time.
  std::string core_type;
  EntryOptions entries;
  PreprocessedBranches branches;
};

// Every token that is kept stays on its line. The rewriter
// - places local arrays, rewrites launches, gives kernels their entries and notes their branches:
//   see those headers;
// - removes __global__, __aicore__, __vector__, __cube__, __mix__(...) and [aicore];
// - makes __bf16 our bfloat16_t;
// - gives the type of REGISTER_TILING_DEFAULT to a GET_TILING_DATA outside its scope;
// - drops `constexpr` from an `if` on a core type or tiling key that is known only when run.
//
// Throws InvalidArgument, as "FILE:LINE: cause", for a launch or attribute that it cannot read.
std::string Rewrite(std::string_view source, const RewriteOptions& options = {});

}  // namespace vnpu::cc
