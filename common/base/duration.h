#pragma once

#include <chrono>
#include <optional>
#include <string_view>

namespace vnpu {

// Reads "500ms", "1.5s", "10m" or "2h"; a bare number is seconds. Nothing if the text is anything
// else, is negative, or is over a hundred years.
std::optional<std::chrono::nanoseconds> ParseDuration(std::string_view text);

// Completes "... must be".
inline constexpr std::string_view kDurationForms = "a duration such as 500ms, 30s, 10m or 2h";

}  // namespace vnpu
