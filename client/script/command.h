// An instruction as a script writes it: with expressions where the server wants numbers.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "client/script/expression.h"
#include "vnpu/detail/instruction.h"
#include "vnpu/tensor.h"

namespace vnpu::script {

// Elements of a buffer.
struct View {
  uint32_t buffer = 0;  // Its place among the script's buffers.
  Expression from;
  Expression to;
  bool single = false;  // Just the element at `from`.
  AccessOp access = AccessOp::kRead;
};

struct Argument {
  std::string_view name;  // Its row's own text.
  Expression value;
};

struct Command {
  Kind kind = Kind::kFlag;
  uint8_t op = 0;
  Pipe pipe = Pipe::kNone;
  Event event = {};
  uint8_t flags = 0;
  Expression id;
  Expression index;  // For the soft SyncAll, the number of cores.
  std::optional<Expression> mode;
  std::variant<uint64_t, Expression> scalar;  // An element's bits, or an integer to convert.
  std::vector<View> operands;
  std::vector<Argument> arguments;

  bool is_constant() const;
};

// These throw InvalidArgument for what a script may not say. Bounds are left to the server.
// `buffers` has a tensor for each of the script's buffers.
Tensor Resolve(const View& view, const std::vector<Tensor>& buffers, Frame& frame);
// An Access has one instruction for each of its operands; `part` says which.
Instruction Assemble(const Command& command, const std::vector<Tensor>& buffers, Frame& frame,
                     size_t part = 0);

}  // namespace vnpu::script
