#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace google::protobuf {
class Duration;
}

namespace vnpu::service {

using TimePoint = std::chrono::steady_clock::time_point;
using Duration = std::chrono::nanoseconds;

// `fallback` if the field is unset. Throws InvalidArgument if it is negative.
Duration DurationOf(bool is_set, const google::protobuf::Duration& value, Duration fallback,
                    std::string_view field);
// "1.5 s"
std::string Describe(Duration duration);

}  // namespace vnpu::service
