#pragma once

namespace vnpu::ascendc {

// Handles the processor's faults. A kernel's raw access to GM is served, any other fault of a
// kernel becomes a finding, and the host's access to device memory is explained. The rest go to the
// handler that was there.
void InstallTraps();

}  // namespace vnpu::ascendc
