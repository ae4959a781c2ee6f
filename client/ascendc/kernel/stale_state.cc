#include "client/ascendc/kernel/stale_state.h"

#include <fmt/core.h>

#include <string_view>

namespace vnpu::ascendc {
namespace {

void WarnOfMode(KernelCore& core, const CallPath& origin, std::string_view mode,
                std::string_view effect, std::string_view cure) {
  core.Warn({FindingKind::kStaleState,
             fmt::format("the kernel ends with {} still on, so the next kernel's {}", mode, effect),
             fmt::format("call {} before the kernel ends, on every path", cure)},
            origin.line.value_or(core.launch().line), origin);
}

}  // namespace

void WarnOfStaleState(KernelCore& core) {
  const Registers& registers = core.registers;
  if (registers.atomic != Atomic::kNone) {
    const char* mode = registers.atomic == Atomic::kAdd   ? "atomic add"
                       : registers.atomic == Atomic::kMax ? "atomic max"
                                                          : "atomic min";
    WarnOfMode(core, *registers.atomic_from, mode, "copies to GM could be atomic too",
               "SetAtomicNone()");
  }
  // A cube core has no mask.
  if (registers.vector.counter_mode && !core.is_cube()) {
    WarnOfMode(core, *registers.counter_mode_from, "the mask's counter mode",
               "masks could be taken for counts", "SetMaskNorm()");
  }
}

}  // namespace vnpu::ascendc
