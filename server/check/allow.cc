#include "server/check/allow.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "common/base/path.h"
#include "common/isa/names.h"
#include "vnpu/error.h"

namespace vnpu::check {
namespace {

bool AlwaysStops(FindingKind kind) {
  using enum FindingKind;
  return kind == kDeadlock || kind == kTimeout || kind == kPeerLost ||
         kind == kIllegalInstruction || kind == kMisaligned || kind == kOversubscribed ||
         kind == kQueueMisuse || kind == kLimitReached;
}

}  // namespace

void AllowList::Add(std::string_view rule) {
  const size_t at = rule.find('@');
  const auto kind = Parse<FindingKind>(rule.substr(0, at));
  if (!kind) {
    throw InvalidArgument(fmt::format("allow: '{}' is no kind of finding; the kinds are {}",
                                      rule.substr(0, at), AllNames<FindingKind>()));
  }
  if (AlwaysStops(*kind)) {
    throw InvalidArgument(
        fmt::format("allow: {} stops the launch, so it cannot be a warning", Name(*kind)));
  }
  Rule parsed{.kind = *kind};
  if (at != std::string_view::npos) {
    const std::string_view place = rule.substr(at + 1);
    const size_t colon = place.rfind(':');
    const std::string_view line = place.substr(colon + 1);
    const char* const end = std::from_chars(line.begin(), line.end(), parsed.line).ptr;
    if (colon == 0 || colon == std::string_view::npos || end != line.end() || parsed.line == 0) {
      throw InvalidArgument(fmt::format("allow: '{}' must be KIND or KIND@FILE:LINE", rule));
    }
    parsed.file = place.substr(0, colon);
  }
  rules_.push_back(std::move(parsed));
}

bool AllowList::Allows(FindingKind kind, const Site& site) const {
  return std::ranges::any_of(rules_, [&](const Rule& rule) {
    return rule.kind == kind &&
           (rule.line == 0 || (rule.line == site.line && SameSourceFile(rule.file, site.file)));
  });
}

}  // namespace vnpu::check
