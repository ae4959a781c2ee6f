// Looks up the rows of vnpu/detail/instructions.def.
#pragma once

#include <span>
#include <string_view>

#include "common/isa/row.h"
#include "vnpu/detail/instruction.h"

namespace vnpu {

std::span<const Row> Rows();

// Both give null if there is none. The second takes any letter case.
const Row* FindRow(const Instruction& instruction);
const Row* FindRow(Kind kind, std::string_view name);

// Whether its rows are those of instructions that compute.
constexpr bool Computes(Kind kind) {
  return kind == Kind::kCopy || kind == Kind::kVector || kind == Kind::kCube;
}

}  // namespace vnpu
