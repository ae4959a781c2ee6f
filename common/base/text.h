// Users' text: how it is compared, and how it is kept harmless in messages and on terminals.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace vnpu {

// Valid UTF-8 without control characters: any other byte but a tab is written as \xNN.
// Text of more than `max_bytes` is cut and ends in "...".
std::string Printable(std::string_view text, size_t max_bytes = std::string::npos);

// The same for each line, keeping the line breaks.
std::string PrintableLines(std::string_view text, size_t max_bytes = std::string::npos);

bool EqualIgnoringCase(std::string_view a, std::string_view b);

}  // namespace vnpu
