#pragma once

namespace vnpu::ascendc {

// Handles SIGSEGV, so that a kernel's raw access is served or becomes a finding, and the host's
// access to device memory is explained. Any other fault goes to the handler that was there.
void InstallMemoryTrap();

}  // namespace vnpu::ascendc
