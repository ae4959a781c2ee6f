#include "common/wire/sarif.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>
#include <vector>

#include "common/base/path.h"
#include "common/wire/report.h"
#include "common/wire/report_json.h"
#include "vnpu/v1/report.pb.h"

namespace vnpu {
namespace {

using Items = std::vector<std::string>;

// SARIF keeps single braces for placeholders.
std::string MessageMember(std::string_view text) {
  std::string escaped;
  for (const char c : text) escaped.append(c == '{' || c == '}' ? 2 : 1, c);
  return fmt::format(R"("message":{{"text":{}}})", JsonString(escaped));
}

std::string UriOf(std::string_view file) {
  const std::string path = RelativeIfBeneath(file);
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const unsigned char c : path) {
    const bool is_plain = std::isalnum(c) != 0 || c == '/' || c == '.' || c == '-' || c == '_';
    uri += is_plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return uri;
}

// Of a site or of a frame. `number` keeps two on one line distinct, as SARIF demands.
std::string Location(const auto& place, std::string_view text, size_t number) {
  return fmt::format(R"({{"id":{},{},"physicalLocation":{{"artifactLocation":{{"uri":"{}"}},)"
                     R"("region":{{"startLine":{}}}}}}})",
                     number, MessageMember(text), UriOf(place.file()), place.line());
}

std::string Role(const v1::FindingSite& site) {
  if (!site.note().empty()) return site.note();
  return site.core().empty() ? "the host" : fmt::format("{} of {}", site.pipe(), site.core());
}

std::string Stack(const v1::FindingSite& site, size_t& locations) {
  Items frames;
  const auto add = [&](const auto& place) {
    if (place.line() == 0) return;
    frames.push_back(
        fmt::format(R"({{"location":{}}})", Location(place, place.function(), locations++)));
  };
  add(site);
  std::ranges::for_each(site.callers(), add);
  return fmt::format(R"({{{},"frames":[{}]}})", MessageMember(Role(site)), fmt::join(frames, ","));
}

std::string Result(const v1::Finding& finding) {
  std::string text = finding.message();
  if (finding.has_kernel()) text += "\nkernel: " + finding.kernel();
  for (const std::string& buffer : BufferLines(finding)) text += "\n" + buffer;
  if (!finding.fix().empty()) text += "\nfix: " + finding.fix();

  Items places;
  Items stacks;
  size_t locations = 0;
  for (const v1::FindingSite* site : SitesInReadingOrder(finding)) {
    if (site->line() == 0) continue;
    places.push_back(Location(*site, Role(*site), locations++));
    if (!site->callers().empty()) stacks.push_back(Stack(*site, locations));
  }
  const auto related = places.begin() + (places.empty() ? 0 : 1);
  return fmt::format(R"({{"ruleId":{},"level":"{}",{},"occurrenceCount":{},"locations":[{}],)"
                     R"("relatedLocations":[{}],"stacks":[{}]}})",
                     JsonString(finding.kind()),
                     finding.severity() == "error" ? "error" : "warning", MessageMember(text),
                     std::max(finding.count(), 1U), fmt::join(places.begin(), related, ""),
                     fmt::join(related, places.end(), ","), fmt::join(stacks, ","));
}

}  // namespace

std::string ToSarif(const v1::Report& report, std::string_view version) {
  std::set<std::string> rules;
  Items results;
  for (const v1::Finding& finding : report.findings()) {
    rules.insert(fmt::format(R"({{"id":{}}})", JsonString(finding.kind())));
    results.push_back("\n" + Result(finding));
  }
  return fmt::format(R"({{"version":"2.1.0","runs":[{{"tool":{{"driver":{{"name":"vnpu",)"
                     R"("version":"{}","rules":[{}]}}}},"results":[{}]}}]}})"
                     "\n",
                     version, fmt::join(rules, ","), fmt::join(results, ","));
}

}  // namespace vnpu
