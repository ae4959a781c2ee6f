// The runner's replies are put together from these.
#pragma once

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/text.h"

namespace vnpu::op_host {

inline std::string JsonString(std::string_view text) {
  std::string escaped = Printable(text);
  boost::replace_all(escaped, "\\", "\\\\");
  boost::replace_all(escaped, "\"", "\\\"");
  boost::replace_all(escaped, "\t", "\\t");
  return fmt::format("\"{}\"", escaped);
}

template <typename Range, typename Write>
std::string JsonList(const Range& range, Write write) {
  std::vector<std::string> parts;
  parts.reserve(range.size());
  for (const auto& element : range) parts.push_back(write(element));
  return fmt::format("[{}]", fmt::join(parts, ", "));
}

template <typename Map, typename Write>
std::string JsonObject(const Map& map, Write write) {
  std::vector<std::string> parts;
  parts.reserve(map.size());
  for (const auto& [key, value] : map) {
    parts.push_back(fmt::format("{}: {}", JsonString(key), write(value)));
  }
  return fmt::format("{{{}}}", fmt::join(parts, ", "));
}

}  // namespace vnpu::op_host
