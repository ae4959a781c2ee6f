// Where a source asks which kind of core it is on: g_coreType, ASCEND_IS_AIC and their kin.
#pragma once

#include <cstddef>
#include <optional>
#include <set>

#include "client/cc/outline.h"
#include "client/cc/tokens.h"
#include "vnpu/types.h"

namespace vnpu::cc {

constexpr std::string_view kCoreType = "g_coreType";

// The `if` or `if constexpr` in whose condition the token `index` stands, or kNone.
size_t IfAround(const Tokens& tokens, size_t index);

// What an `if` that compares g_coreType does with each kind of core.
struct KindBranch {
  std::set<CoreKind> with_code;     // Those that have a branch that does something.
  std::optional<CoreKind> left_to;  // The one that goes on, if the other only returns.
};
KindBranch KindBranchAt(const Tokens& tokens, size_t use);

// Whether the source cannot learn the kind at run time, because it tests the compiler's macros or
// uses g_coreType outside the condition of a plain `if`. Reads the user's files.
bool NeedsCoreWhenCompiled(const Outline& outline);

}  // namespace vnpu::cc
