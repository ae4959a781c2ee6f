#include "vnpu/ascendc/builtins/call.h"

#include <fmt/core.h>

#include "client/ascendc/kernel/kernel_core.h"

namespace vnpu::ascendc {

void CheckField(const Caller& caller, const char* field, int64_t value, int64_t most) {
  if (value >= 0 && value <= most) return;
  Fault(FindingKind::kBadArgument,
        fmt::format("{}: {} is {}; it must be from 0 to {}", caller.name, field, value, most),
        caller.line);
}

}  // namespace vnpu::ascendc
