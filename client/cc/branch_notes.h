// Has a kernel say which tiling keys and kinds of core it has code for, so that a launch that
// passed over that code gets the finding `unchecked`. vnpu/ascendc/branch_notes.h has the calls.
#pragma once

#include <cstdint>
#include <optional>

#include "client/cc/edits.h"
#include "client/cc/kernels.h"
#include "client/cc/outline.h"

namespace vnpu::cc {

// The branches that the preprocessor took, of which its output shows nothing.
struct PreprocessedBranches {
  KindsByKernel kinds_with_own_code;
  bool tests_key = false;
  // The command line's key, if it is none of those that the source tests.
  std::optional<uint64_t> unknown_key;
};

// Each note is the init-statement of its `if`, so a constant condition stays one.
void NoteBranches(const Outline& outline, const PreprocessedBranches& preprocessed,
                  const InferredCores& inferred, Edits& edits);

}  // namespace vnpu::cc
