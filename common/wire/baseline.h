// A baseline lists known findings, so that only new ones fail a run. It is a report whose findings
// keep only what an edit elsewhere in the file leaves alone: kind, file, function and source text.
#pragma once

#include <string>

namespace vnpu {

namespace v1 {
class Report;
}

// The baseline of all findings of `report`, as JSON in a stable order.
std::string ToBaseline(const v1::Report& report);

// Makes warnings of the errors that `baseline` lists; each of its entries accepts one finding.
// Leaves the report of a stopped launch alone, since that launch was not checked to its end.
void AcceptKnown(const v1::Report& baseline, v1::Report& report);

}  // namespace vnpu
