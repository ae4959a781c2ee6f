#include "server/service/durations.h"

#include <fmt/core.h>
#include <google/protobuf/duration.pb.h>

#include <algorithm>

#include "vnpu/error.h"

namespace vnpu::service {

Duration DurationOf(bool is_set, const google::protobuf::Duration& value, Duration fallback,
                    std::string_view field) {
  if (!is_set) return fallback;
  if (value.seconds() < 0 || value.nanos() < 0) {
    throw InvalidArgument(fmt::format("{} is negative; it must be zero or more", field));
  }
  // Any longer, and a time point could overflow.
  constexpr int64_t kCentury = int64_t{100} * 365 * 24 * 3600;
  return std::chrono::seconds(std::min(value.seconds(), kCentury)) + Duration(value.nanos());
}

std::string Describe(Duration duration) {
  return fmt::format("{:g} s", std::chrono::duration<double>(duration).count());
}

}  // namespace vnpu::service
