// Turns a file, however it was saved, into lines and their statements.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace vnpu::script {

// Drops a byte-order mark, and converts UTF-16 that has one to UTF-8.
std::string DecodeText(std::string_view bytes);

// Takes the first line off `text`. A line ends in LF, CRLF or CR.
std::string_view TakeLine(std::string_view& text);

// The line without its comment, and with ASCII in place of look-alike spaces and punctuation.
std::string CodeOf(std::string_view line);

// Cuts code at semicolons and braces. Each brace is a statement of its own; none is empty.
std::vector<std::string_view> StatementsOf(std::string_view code);

}  // namespace vnpu::script
