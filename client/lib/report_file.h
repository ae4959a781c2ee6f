// The JSON report that VNPU_REPORT asks for.
#pragma once

#include <string>

#include "vnpu/report.h"

namespace vnpu {

// Empty if none is asked for.
std::string ReportPath();
// Ends with a newline.
std::string JsonLines(const Report& report);
// Does nothing if none is asked for. Throws InvalidArgument if it cannot be written.
void SaveReport(const Report& report);

}  // namespace vnpu
