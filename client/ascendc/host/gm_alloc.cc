// The memory of the older CPU route, which both the host and kernels touch directly.
#include <fmt/core.h>

#include "client/ascendc/host/calls.h"
#include "client/ascendc/support/source_line.h"
#include "vnpu/ascendc/cpu_debug.h"

namespace AscendC {

using namespace vnpu::ascendc;

void* GmAlloc(size_t bytes) {
  void* address = nullptr;
  try {
    WithRuntime(
        [&](Runtime& runtime) { address = runtime.Allocate(bytes, /*host_visible=*/true); });
  } catch (const NoMemory& error) {
    // Its callers never expect a null pointer.
    Fail(Problem(vnpu::kServerFailed, fmt::format("GmAlloc: {}", error.what()), FindUserLine()));
  }
  return address;
}

void GmFree(void* address) {
  try {
    if (address != nullptr) WithRuntime([&](Runtime& runtime) { runtime.Free(address); });
  } catch (const BadCall& error) {
    CurrentOwner().Complain(
        {vnpu::kErrorFound, fmt::format("GmFree: {}", error.what()), FindUserLine()});
  }
}

}  // namespace AscendC
