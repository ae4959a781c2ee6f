// Reads the JSON form of a report, and helps to write other JSON about one.
#pragma once

#include <string>

namespace vnpu {

namespace v1 {
class Report;
}

// Throws InvalidArgument, with the path and the cause, unless the file holds a report.
v1::Report ReadReport(const std::string& path);

// With its quotes.
std::string JsonString(const std::string& text);

}  // namespace vnpu
