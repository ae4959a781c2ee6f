#pragma once

#include <string>
#include <string_view>

namespace vnpu {

// These throw InvalidArgument with the path and the cause.
std::string ReadFile(const std::string& path);
void WriteFile(const std::string& path, std::string_view content);
// Throws if WriteFile could not open it, without making or changing it.
void CheckWritable(const std::string& path);

}  // namespace vnpu
