// Prints and merges reports.
#pragma once

#include <string>
#include <vector>

namespace vnpu {

namespace v1 {
class Finding;
class FindingSite;
class Report;
}  // namespace v1

// Each finding reads like a compiler's error, with its source lines quoted.
std::string ToText(const v1::Report& report, bool colour);

// The site that the message speaks of, which has no note, comes first.
std::vector<const v1::FindingSite*> SitesInReadingOrder(const v1::Finding& finding);
// How a site was reached: "in CopyIn", "called from Process at add.asc:40", and so on. Empty for a
// line of the kernel function itself.
std::vector<std::string> StackLines(const v1::FindingSite& site);
// Whose bytes a finding is about, such as "gm#2[64:96) is at byte 64 of parameter y".
std::vector<std::string> BufferLines(const v1::Finding& finding);

// Adds the findings of `from`, folding those that a launch would fold if their kernel is the same.
// A `redundant-sync` without a fix takes back the advice that `into` has for its lines.
void MergeReport(v1::Report& into, const v1::Report& from);

}  // namespace vnpu
