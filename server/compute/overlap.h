#pragma once

#include <optional>

#include "server/compute/breach.h"
#include "server/compute/family.h"

namespace vnpu::compute {

// Where the destination lies on a source in a way that `sharing` forbids. It passes over a source
// whose bytes depend on data.
std::optional<Breach> FindOverlap(const Plan& plan, Sharing sharing);

}  // namespace vnpu::compute
