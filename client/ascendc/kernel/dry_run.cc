#include "client/ascendc/kernel/dry_run.h"

#include <absl/cleanup/cleanup.h>

#include <csetjmp>

#include "client/ascendc/support/thread_stack.h"

namespace vnpu::ascendc {
namespace {

thread_local sigjmp_buf* way_out = nullptr;

}  // namespace

void DryRun(const std::function<void()>& kernel) {
  const SignalStack signal_stack;  // The kernel's frame may be too large for this thread too.
  sigjmp_buf here;
  way_out = &here;
  const absl::Cleanup over = [] { way_out = nullptr; };
  if (sigsetjmp(here, 0) == 0) kernel();
}

void LeaveDryRun() {
  if (way_out != nullptr) siglongjmp(*way_out, 1);
}

}  // namespace vnpu::ascendc
