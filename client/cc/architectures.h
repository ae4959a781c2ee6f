// The names that build files give to chips.
#pragma once

#include <string_view>

#include "common/isa/chip.h"

namespace vnpu::cc {

// Takes an architecture (dav-2201), a core (dav-c220-vec), a model (Ascend910B4) or a chip of ours
// (a3). Throws InvalidArgument, naming `option`, for anything else.
const Chip& ChipFor(std::string_view option, std::string_view name);

}  // namespace vnpu::cc
