// Signals that are up and nearly what a wait needs. Each gives a sentence, or nothing.
#pragma once

#include <string>

#include "server/device/state/machine.h"

namespace vnpu::device {

std::string FlagNearMiss(const Machine& machine, const Core& core, const Work& wait);
std::string SlotNearMiss(const Machine& machine, const Work& wait);
std::string CounterNearMiss(const Machine& machine, const Core& core, const Work& wait);

// For a race between two cores: a signal that one of them sent in time, and that nobody took.
std::string RaceNearMiss(const Machine& machine, const Stamp& first, const Stamp& second);

}  // namespace vnpu::device
