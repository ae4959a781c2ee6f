#include "common/base/duration.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <utility>

#include "common/base/text.h"

namespace vnpu {

std::optional<std::chrono::nanoseconds> ParseDuration(std::string_view text) {
  constexpr std::pair<double, std::string_view> kUnits[] = {
      {1, "ns"},  {1e3, "us"}, {1e6, "ms"},   {1e9, ""},
      {1e9, "s"}, {60e9, "m"}, {60e9, "min"}, {3600e9, "h"}};
  constexpr double kHundredYears = 100 * 365 * 24 * 3600e9;

  double count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc() || !(count >= 0)) return std::nullopt;
  text.remove_prefix(end - text.data());
  if (text.starts_with(' ')) text.remove_prefix(1);
  for (const auto& [scale, unit] : kUnits) {
    if (!EqualIgnoringCase(text, unit) || count * scale > kHundredYears) continue;
    // Zero often means "for ever", so nothing else may round to it.
    return std::chrono::nanoseconds(
        std::max<int64_t>(std::llround(count * scale), count > 0 ? 1 : 0));
  }
  return std::nullopt;
}

}  // namespace vnpu
