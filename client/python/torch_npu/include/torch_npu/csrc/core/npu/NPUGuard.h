#pragma once

#include <c10/core/StreamGuard.h>

#include "torch_npu/csrc/core/npu/NPUStream.h"

namespace c10_npu {

// There is one device, so these two have nothing to switch.
struct NPUGuard {
  explicit NPUGuard(c10::DeviceIndex /*device*/) {}
  explicit NPUGuard(c10::Device device) {
    TORCH_CHECK(device.is_privateuseone(), device, " is not an npu device");
  }
};

struct OptionalNPUGuard {
  OptionalNPUGuard() {}
  explicit OptionalNPUGuard(std::optional<c10::DeviceIndex> /*device*/) {}
  explicit OptionalNPUGuard(std::optional<c10::Device> device) {
    if (device) NPUGuard{*device};
  }
};

using NPUStreamGuard = c10::StreamGuard;
using OptionalNPUStreamGuard = c10::OptionalStreamGuard;

}  // namespace c10_npu
