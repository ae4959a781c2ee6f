#pragma once

#include <optional>

#include "server/device/state/machine.h"

namespace vnpu::device {

// Decides whether the chip, the core and the client have the instruction in `work`, whatever its
// fields hold. If so, fills in its lane, regions and extents; it changes nothing else.
// `client_pipe` is the one pipe that the client drives, or kNone for a core client.
std::optional<Fault> Place(Machine& machine, Core& core, Pipe client_pipe, Work& work);

// The fault of an access outside its allocation or memory.
Fault OutOfBounds(const Work& work, const Storage& region, Range range);

}  // namespace vnpu::device
