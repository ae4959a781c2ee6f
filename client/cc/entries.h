// The code that the rewriter adds to kernels. vnpu/ascendc/entry.h has what that code calls.
//
// A source may be compiled several times: for each kind of core, and for each tiling key. Each
// compilation is a variant. The first holds the host code and is what other code calls; on entry,
// its kernels hand over to their twin in the variant that suits the core and the key.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "client/cc/edits.h"
#include "client/cc/kernels.h"
#include "client/cc/outline.h"

namespace vnpu::cc {

struct Variant {
  bool IsFirst() const { return !cube && !tiling_key; }

  bool cube = false;
  std::optional<uint64_t> tiling_key;
};

struct EntryOptions {
  Variant variant;
  // Tells the source's variants from other sources'. 0 if it is compiled once.
  uint64_t source_id = 0;
  // The signatures of the kernels that an earlier variant has.
  std::set<std::string> known_kernels;
  InferredCores inferred;
  // The code is fit only for vector cores, and no variant is for cube cores.
  bool refuses_cube_cores = false;
  std::optional<bool> autosync;
  // Under HAVE_WORKSPACE, which parameter is the workspace: 1 for the last. Otherwise 0.
  size_t workspace_from_end = 0;
};

// - Starts each kernel with its answers to the host's probe, and with the handover to a variant.
// - Lets the host launch a kernel by name, and through the C function aclrtlaunch_NAME.
// - Does the handover also in __aicore__ functions that other sources may call.
void WriteEntries(const Outline& outline, const EntryOptions& options, Edits& edits);

// Whether the host can launch `kernel` by its name.
bool HasPlainName(const Kernel& kernel);

}  // namespace vnpu::cc
