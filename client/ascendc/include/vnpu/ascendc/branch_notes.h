// What the rewriter adds to branches on the tiling key or the kind of core, so that a launch can
// tell which code it passed over: see client/cc/branch_notes.h. Not a stable interface.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/runtime.h"

namespace vnpu::ascendc {

void RecordKeyTest(bool matches, uint64_t key, Line line);
void RecordCodeFor(bool cube, bool always_needed, Line line);

// The branches may stand in constexpr functions, and in host code.
constexpr void NoteKeyTest(bool matches, uint64_t key, Line line = {}) {
  if (!__builtin_is_constant_evaluated()) RecordKeyTest(matches, key, line);
}

// There is code here for cube cores, or for vector cores. Unless it is `always_needed`, it may be
// meant for other launches.
constexpr void NoteCodeFor(bool cube, bool always_needed, Line line = {}) {
  if (!__builtin_is_constant_evaluated()) RecordCodeFor(cube, always_needed, line);
}

}  // namespace vnpu::ascendc
