#pragma once

#include "server/record/launch_check.h"

namespace vnpu::analysis {

// `--check redundant`, for a device or a replay.
record::MakeLaunchCheck RedundancyChecks();

}  // namespace vnpu::analysis
