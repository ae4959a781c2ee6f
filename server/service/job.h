// What a request to join a run says about the job that it belongs to.
#pragma once

#include <cstdint>
#include <string>

#include "server/device/state/limits.h"
#include "vnpu/v1/npu.pb.h"

namespace vnpu::service {

// Throws if the request could not be that of any rank.
void CheckJoin(const v1::JoinRunRequest& request, const Limits& limits);

int RanksOf(const v1::JoinRunRequest& request);

// All that the ranks of one run must agree on.
std::string ProgramOf(const v1::JoinRunRequest& request);

// Whether it brings no name that is its job's alone. Such ranks meet by their program and command
// line, and several runs of those may go on side by side.
bool IsUnnamed(const v1::JoinRunRequest& request);
// The same for all unnamed ranks that could be of one job.
std::string MeetingPointOf(const v1::JoinRunRequest& request);

// The name that the device of a new run should get.
std::string DeviceNameFor(const v1::JoinRunRequest& request);

enum class Likeness : uint8_t { kEqual, kEqualButForRank, kDifferent };

// A rank that states no command line is equal to any.
Likeness CompareCommandLines(const v1::JoinRunRequest& a, const v1::JoinRunRequest& b);

}  // namespace vnpu::service
