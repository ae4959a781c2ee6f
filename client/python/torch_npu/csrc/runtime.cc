#include "csrc/runtime.h"

#include <unistd.h>

#include <atomic>

#include "torch_npu/csrc/core/npu/NPUFunctions.h"

namespace vnpu::pytorch {
namespace {

vnpu_runtime* (*open_runtime)() = nullptr;
std::atomic<vnpu_runtime*> runtime = nullptr;
std::atomic<pid_t> opened_in = 0;

}  // namespace

// Null says that Python is exiting. An extension's static tensors are freed later still, when the
// runtime can no longer even refuse a call.
extern "C" C10_EXPORT void VnpuSetRuntimeOpener(vnpu_runtime* (*open)()) {
  opened_in = 0;
  open_runtime = open;
}

vnpu_runtime* OpenRuntime() { return opened_in == getpid() ? runtime.load() : nullptr; }

// It holds no lock, since the opener waits for the GIL.
vnpu_runtime* NeedRuntime() {
  if (vnpu_runtime* open = OpenRuntime()) return open;
  TORCH_CHECK(open_runtime != nullptr, "torch_npu is not imported, or Python is exiting");
  vnpu_runtime* opened = open_runtime();
  TORCH_CHECK(opened != nullptr, "the npu device cannot be used, for the reason printed above");
  runtime = opened;
  opened_in = getpid();
  return opened;
}

void CheckWait(aclError code) {
  if (code != ACL_ERROR_RT_AICORE_EXCEPTION) {
    TORCH_CHECK(code == ACL_SUCCESS, aclGetRecentErrMsg());
    return;
  }
  // Findings that Python has taken were raised already, perhaps in an earlier test.
  const vnpu_status pending = vnpu_call(NeedRuntime(), [](void*) {}, nullptr);
  TORCH_CHECK(pending == VNPU_OK, vnpu_last_error());
}

}  // namespace vnpu::pytorch
