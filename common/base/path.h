#pragma once

#include <string>
#include <string_view>

namespace vnpu {

// Whether one path ends in the other, folder by folder. A user, a compiler and another checkout
// need not spell a source file's path alike.
bool SameSourceFile(std::string_view a, std::string_view b);

// Relative to the working directory if the file is beneath it, and otherwise as it is.
std::string RelativeIfBeneath(std::string_view path);

}  // namespace vnpu
