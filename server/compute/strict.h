// The rules that the vendor's manual sets for the A2 and A3, beyond what vnpu needs to compute a
// result. Both functions take a legal vector instruction whose extents are in bounds.
#pragma once

#include <optional>

#include "server/compute/breach.h"
#include "server/compute/extent.h"
#include "vnpu/detail/instruction.h"

namespace vnpu::compute {

std::optional<Breach> FindBreach(const Instruction& instruction, const Extents& extents);
// For the rules that depend on data. Call it just before Execute.
std::optional<Breach> FindBreachInData(const Instruction& instruction, const Buffers& buffers);

}  // namespace vnpu::compute
