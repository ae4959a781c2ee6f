#pragma once

#include <cstdio>

namespace vnpu {

// A terminal that understands escape sequences.
bool IsTerminal(std::FILE* stream);
bool WantsColour(std::FILE* stream);

}  // namespace vnpu
