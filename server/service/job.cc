#include "server/service/job.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/isa/chip.h"
#include "server/service/durations.h"
#include "server/service/tokens.h"
#include "vnpu/error.h"

namespace vnpu::service {

void CheckJoin(const v1::JoinRunRequest& request, const Limits& limits) {
  if (request.ranks() > limits.ranks) {
    throw ResourceExhausted(fmt::format("ranks is {}, past the limit of {} (--max-ranks)",
                                        request.ranks(), limits.ranks));
  }
  if (std::cmp_greater_equal(request.rank(), RanksOf(request))) {
    throw InvalidArgument(
        fmt::format("rank is {}; it must be 0 to {}", request.rank(), RanksOf(request) - 1));
  }
  DurationOf(request.has_lease(), request.lease(), {}, "lease");
  DurationOf(request.has_timeout(), request.timeout(), {}, "timeout");
}

int RanksOf(const v1::JoinRunRequest& request) {
  return static_cast<int>(std::max(request.ranks(), 1U));
}

std::string ProgramOf(const v1::JoinRunRequest& request) {
  return fmt::format("{} {} {} {}", RanksOf(request), FindChip(request.spec().chip()).name,
                     request.spec().cores(), request.fingerprint());
}

bool IsUnnamed(const v1::JoinRunRequest& request) {
  return request.device().empty() ? request.ranks() > 1 : request.device_is_ambiguous();
}

std::string MeetingPointOf(const v1::JoinRunRequest& request) {
  return fmt::format("{:x} {} {}", request.command_line().digest(), request.device(),
                     ProgramOf(request));
}

std::string DeviceNameFor(const v1::JoinRunRequest& request) {
  if (!request.device().empty()) return request.device();
  // A lone rank's retry must find the device that its first try made.
  const std::string key = IsUnnamed(request) ? MeetingPointOf(request) : request.nonce();
  if (key.empty()) return "run-" + RandomName();
  return fmt::format("run-{:012x}", std::hash<std::string>()(key) >> 16);
}

Likeness CompareCommandLines(const v1::JoinRunRequest& a, const v1::JoinRunRequest& b) {
  if (!a.has_command_line() || !b.has_command_line()) return Likeness::kEqual;
  if (a.command_line().digest() != b.command_line().digest()) return Likeness::kDifferent;
  const auto& of_a = a.command_line().numbers();
  const auto& of_b = b.command_line().numbers();
  if (std::ranges::equal(of_a, of_b)) return Likeness::kEqual;
  const auto agree = [&](uint32_t x, uint32_t y) {
    return x == y || (x == a.rank() && y == b.rank());
  };
  return std::ranges::equal(of_a, of_b, agree) ? Likeness::kEqualButForRank : Likeness::kDifferent;
}

}  // namespace vnpu::service
