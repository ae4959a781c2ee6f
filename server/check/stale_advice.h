#pragma once

#include <optional>

#include "common/isa/chip.h"
#include "server/check/findings.h"
#include "server/check/scalar_cache.h"
#include "server/check/sites.h"

namespace vnpu::check {

// Completes a `stale-cache` finding that has its two sites and its bytes. `flush` is one that
// nearly prevented it.
void DescribeStale(const StalePair& pair, const std::optional<LineFlush>& flush,
                   const SiteTable& sites, const Topology& topology, Diagnosis& found);

}  // namespace vnpu::check
