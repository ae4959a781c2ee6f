// The findings of the check `strict`, which do not stop the launch, and the bytes that the manual
// leaves unspecified.
#pragma once

#include "server/compute/extent.h"
#include "server/device/state/machine.h"

namespace vnpu::device {

inline bool IsStrict(const Machine& machine) {
  return machine.config.check_strict && machine.chip.is_a2_or_a3();
}

// For a vector instruction: when it is issued, and when its data is there.
void CheckAgainstManual(Machine& machine, const Work& work);
void CheckDataAgainstManual(Machine& machine, const Work& work, const compute::Buffers& buffers);

// For an instruction with kSpoils, once the checker has seen its writes.
void MarkUnspecified(const Work& work);

}  // namespace vnpu::device
