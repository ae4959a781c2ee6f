#pragma once

#include <string>
#include <string_view>

namespace vnpu {

namespace v1 {
class Report;
}

// The findings as a SARIF 2.1.0 log, which code review tools show at the lines. `version` is
// vnpu's.
std::string ToSarif(const v1::Report& report, std::string_view version);

}  // namespace vnpu
