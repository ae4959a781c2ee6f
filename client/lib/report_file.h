// The JSON report that VNPU_REPORT asks for.
#pragma once

#include <string>

#include "vnpu/options.h"
#include "vnpu/report.h"

namespace vnpu {

// Empty if none is asked for.
std::string ReportPath();
// For the start of a program. Throws InvalidArgument if two of its output files, the report
// included, are one. Otherwise removes an earlier report, which a failure would leave in place.
void PrepareOutputs(const RunOptions& options);
// Ends with a newline.
std::string JsonLines(const Report& report);
// Does nothing if none is asked for. Throws InvalidArgument if it cannot be written.
void SaveReport(const Report& report);

}  // namespace vnpu
