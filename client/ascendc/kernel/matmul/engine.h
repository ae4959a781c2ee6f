// Does a Matmul's work on the calling cube core, with the cube's own instructions and flags.
#pragma once

#include <cstdint>

#include "client/ascendc/kernel/matmul/work.h"
#include "vnpu/ascendc/runtime.h"

namespace vnpu::ascendc::matmul {

// The library's buffers take this much from the top of L1.
constexpr int64_t kOwnL1Bytes = 160 << 10;

// The work's last Fixpipe is not waited for. Findings name `line`.
void Perform(const Work& work, const Callbacks& callbacks, Line line);

}  // namespace vnpu::ascendc::matmul
