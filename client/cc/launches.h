#pragma once

#include "client/cc/edits.h"
#include "client/cc/tokens.h"

namespace vnpu::cc {

// Makes each `kernel<<<...>>>(...)` a call of vnpu::ascendc::Launcher. Throws InvalidArgument for
// one that it cannot read.
void RewriteLaunches(const Tokens& tokens, Edits& edits);

}  // namespace vnpu::cc
