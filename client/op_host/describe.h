#pragma once

#include <string>

namespace vnpu::op_host {

// The operator's OpDef and tiling structs, as the JSON that vnpu/ops/_definition.py reads.
std::string Describe(const std::string& type);

}  // namespace vnpu::op_host
