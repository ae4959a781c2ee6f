// The baseline of known findings that VNPU_BASELINE names.
#pragma once

#include <string>

#include "vnpu/report.h"

namespace vnpu {

// Empty if there is none. Throws InvalidArgument if it cannot be read.
std::string CheckedBaselinePath();

// A server's report as the user sees it: the errors that the baseline lists are warnings.
Report WithBaseline(v1::Report message);

}  // namespace vnpu
