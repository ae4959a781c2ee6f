// Words the races between streams, and those with the host.
#pragma once

#include "client/ascendc/host/stream.h"
#include "client/ascendc/host/task.h"
#include "vnpu/v1/report.pb.h"

namespace vnpu::ascendc {

struct RacingAccess {
  const Task& task;
  const Task::Access& access;
  Timing timing;
};

v1::Finding DescribeRace(const RacingAccess& first, const RacingAccess& second, check::Range bytes);
// `copy` is from GM to the host.
v1::Finding DescribeUnawaitedCopy(const Task& copy);

}  // namespace vnpu::ascendc
