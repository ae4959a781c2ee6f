// Works on the report message. Printing decides nothing.
#pragma once

#include <string>

namespace vnpu {

namespace v1 {
class Report;
}

// Each finding reads like a compiler's error, with its source lines quoted.
std::string ToText(const v1::Report& report, bool colour);

// Adds the findings of `from`, folding those of one kind at the same lines.
// A `redundant-sync` without a fix takes back the advice that `into` has for its lines.
void MergeReport(v1::Report& into, const v1::Report& from);

}  // namespace vnpu
