// The program's settings: from the environment, or else from how it was compiled.
#pragma once

#include <optional>

#include "common/isa/chip.h"
#include "vnpu/options.h"

namespace vnpu::ascendc {

// What DeclareChip was last given; empty for none.
const char* DeclaredChip();

// Each throws InvalidArgument for a bad setting.
RunOptions RunSettings();
LaunchOptions LaunchSettings(std::optional<bool> autosync = {});
const Chip& ChosenChip();

}  // namespace vnpu::ascendc
