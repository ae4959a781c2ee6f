#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "vnpu/report.h"

namespace vnpu::cli {

// Writes to stdout at once. Throws InvalidArgument if it cannot.
void Print(std::string_view text);

// Throws InvalidArgument if one of `outputs`, or the file of VNPU_REPORT, is the file `input`.
void CheckOutputsSpare(const std::string& input, std::vector<std::string> outputs);

// Prints the report as JSON, or as text with a closing line about `subject`, and saves it where
// VNPU_REPORT says. Returns the exit status that it calls for.
int Publish(const Report& report, std::string_view subject, bool json);

}  // namespace vnpu::cli
