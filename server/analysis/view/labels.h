// The text that the page and the trace put on instructions.
#pragma once

#include <string>
#include <string_view>

#include "server/analysis/view/picture.h"

namespace vnpu::view {

Box BoxOf(const Step& step);

// A source line without its indentation, and a file's name with its end kept, both cut to size.
std::string ShortText(std::string_view text);
std::string ShortPath(std::string_view file);

// A JSON string that is also harmless inside an HTML script element.
std::string Quote(std::string_view text);

}  // namespace vnpu::view
