// The words that documents put on instructions and on those who are waited for.
#pragma once

#include <string>
#include <string_view>

#include "server/analysis/view/picture.h"

namespace vnpu::v1 {
class Finding;
class FindingSite;
}  // namespace vnpu::v1

namespace vnpu::view {

Box BoxOf(const Step& step);

// The instruction that a site of a hang is stuck in, such as "WaitFlag V_MTE2 0"; or nothing.
std::string_view StuckInstruction(const v1::Finding& finding, const v1::FindingSite& site);

// What a hang says of a party in a site's `waits_for`, such as "has finished"; or nothing.
std::string_view StateOf(std::string_view party, const v1::Finding& finding,
                         const v1::FindingSite& site);

// A source line without its indentation, and a file's name with its end kept, both cut to size.
std::string ShortText(std::string_view text);
std::string ShortPath(std::string_view file);

// A JSON string that is also harmless inside an HTML script element.
std::string Quote(std::string_view text);

}  // namespace vnpu::view
