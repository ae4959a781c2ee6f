#pragma once

#include <string>
#include <string_view>

#include "server/analysis/view/picture.h"

namespace vnpu::v1 {
class Report;
}

namespace vnpu::view {

// The files of page/, which the build joins, up to and from the place of the run's data.
extern const std::string_view kPageHead;
extern const std::string_view kPageTail;

// One HTML file that needs nothing else.
std::string WritePage(const v1::Report& report, const Picture& picture);

}  // namespace vnpu::view
