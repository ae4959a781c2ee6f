// Findings that a client makes, and that do not stop the launch.
#pragma once

#include "server/device/state/machine.h"

namespace vnpu::device {

// `work` is a Fault after which the launch goes on.
void AddWarning(Machine& machine, Work& work);
// At the end of the launch, takes back those that were meant for a launch that did nothing.
void SettleWarnings(Machine& machine, bool stopped);

}  // namespace vnpu::device
