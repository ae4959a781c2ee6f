// Signals that are up and nearly what a wait needs. Each gives a sentence, or nothing.
#pragma once

#include <string>

#include "server/device/machine.h"

namespace vnpu::device {

std::string FlagNearMiss(const Machine& machine, const Core& core, const Work& wait);
std::string SlotNearMiss(const Machine& machine, const Work& wait);
std::string CounterNearMiss(const Machine& machine, const Core& core, const Work& wait);

}  // namespace vnpu::device
