// The two ways in which L0C orders the cube's work with no SetFlag: unit flags between M and FIX,
// and a large Mmad before the next on the same bytes. docs/model.md has the rules.
#pragma once

#include <optional>

#include "server/device/state/machine.h"

namespace vnpu::device {

// Whether it waits for unit flags, or changes them.
bool UsesUnitFlags(const Instruction& instruction);
bool FlipsUnitFlags(const Instruction& instruction);

// The first bytes of L0C whose flag keeps `work` from starting, if there are any.
std::optional<Range> AwaitedUnit(const Core& core, const Work& work);

// For a cube instruction that is about to start: false while it must wait. Otherwise its pipe's
// clock gains what it comes after.
bool TryOrderOnL0C(Machine& machine, Core& core, const Work& work);
// For one that started at `clock` and has completed.
void FlipUnitFlags(Core& core, const Work& work, const Clock& clock);

void ReportRaisedUnitFlags(Machine& machine, const Core& core);

}  // namespace vnpu::device
