// The older way to run a kernel on the CPU: shared memory and ICPU_RUN_KF.
#pragma once

#include <cstddef>
#include <cstdint>

#include "vnpu/ascendc/launch.h"

enum class KernelMode : uint8_t { MIX_MODE, AIC_MODE, AIV_MODE, MIX_AIC_1_1 };

namespace vnpu::ascendc {
void SetTilingKey(uint64_t key);
}

namespace AscendC {

using ::KernelMode;

// GM that the host may read and write directly, between launches.
void* GmAlloc(size_t bytes);
void GmFree(void* address);
// The cores for later kernels that do not name their own. Until then they get vector cores.
void SetKernelMode(KernelMode mode);

}  // namespace AscendC

#define ICPU_RUN_KF(kernel, blocks, ...)                                         \
  ::vnpu::ascendc::Launcher(                                                     \
      [&](auto... vnpu_arguments) -> decltype(void(kernel(vnpu_arguments...))) { \
        kernel(vnpu_arguments...);                                               \
      },                                                                         \
      blocks, ::vnpu::ascendc::HostWaits())(__VA_ARGS__)
#define ICPU_SET_TILING_KEY(key) ::vnpu::ascendc::SetTilingKey(key)
