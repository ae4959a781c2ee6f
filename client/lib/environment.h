#pragma once

#include <algorithm>
#include <cstdlib>
#include <string_view>

namespace vnpu {

inline std::string_view Trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

// An empty variable counts as unset.
inline std::string_view Variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : Trimmed(value);
}

}  // namespace vnpu
