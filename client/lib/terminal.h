#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>

namespace vnpu {

// A terminal that understands escape sequences.
bool IsTerminal(std::FILE* stream);
bool WantsColour(std::FILE* stream);

// "1 error", "2 errors".
std::string Counted(uint64_t count, std::string_view noun);

}  // namespace vnpu
