// Reads instructions and their operands. Everything here throws InvalidArgument with the cause.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/script/command.h"
#include "client/script/expression.h"
#include "vnpu/number.h"

namespace vnpu::script {

// The names that a statement can use.
struct Vocabulary {
  const std::map<std::string, uint32_t, std::less<>>& buffers;
  const std::vector<Tensor>& tensors;
  Context context;
};

std::vector<std::string_view> InstructionNames();
bool IsInstruction(std::string_view name);

// `name` is one of the instructions.
Command ParseCommand(std::string_view name, std::string_view operands, const Vocabulary& names);

View ParseView(std::string_view text, const Vocabulary& names);

// Nothing unless all of `text` is one number, such as 3, -0.5, 1e-3f or inf.
std::optional<Number> ParseNumber(std::string_view text);

}  // namespace vnpu::script
