#pragma once

#include <ATen/core/dispatch/Dispatcher.h>

namespace vnpu::pytorch {

// Runs one of PyTorch's own operators on the CPU, with copies of its operands. To the checker it is
// work on the current stream, which reads the inputs and writes the outputs.
//
// at::native::cpu_fallback will not do: its copies wait for the stream, which hides races, and it
// would run an extension's CPU reference in place of a kernel that was never registered.
void RunOnCpu(const c10::OperatorHandle& op, c10::Stack* stack);

}  // namespace vnpu::pytorch
