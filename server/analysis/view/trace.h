#pragma once

#include <string>

#include "server/analysis/view/picture.h"

namespace vnpu::v1 {
class Report;
}

namespace vnpu::view {

// Trace-event JSON, with a process for each core, a thread for each pipe and a microsecond a step.
std::string WriteTrace(const v1::Report& report, const Picture& picture);

}  // namespace vnpu::view
