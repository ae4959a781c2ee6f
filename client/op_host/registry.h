// What an operator's library registers as it loads.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "vnpu/op_host/op_def.h"

namespace vnpu::op_host {

struct TilingField {
  std::string name;
  std::string type;
  size_t count;  // 0 except for an array.
};

// Types have their qualified names, and operators their OpDef's.
struct Registry {
  static Registry& Get();

  // With the chips that were added apart from it. Throws if the library lacks it.
  ops::OpDef Define(const std::string& type) const;

  std::map<std::string, ops::OpDef (*)(const char*)> definitions;
  std::map<std::string, std::map<std::string, ops::OpAICoreConfig (*)()>> added_chips;
  std::map<std::string, Implementation> implementations;
  std::map<std::string, std::vector<TilingField>> tiling_fields;
  std::map<std::string, std::string> tiling_structs;  // By TYPE, or by TYPE_KEY.
};

}  // namespace vnpu::op_host
