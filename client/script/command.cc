#include "client/script/command.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "client/lib/issuer.h"
#include "common/isa/table.h"
#include "vnpu/error.h"
#include "vnpu/number.h"

namespace vnpu::script {
namespace {

// Keeps byte offsets, and their sums, far from overflowing.
constexpr int64_t kFarthestElement = int64_t{1} << 56;

// A value that its field would cut short must not reach the server as a legal one.
[[noreturn]] void RefuseRange(std::string_view what, int64_t value) {
  throw InvalidArgument(fmt::format("{} {} is out of range", what, value));
}

int32_t Narrow(int64_t value, std::string_view what) {
  if (!std::in_range<int32_t>(value)) RefuseRange(what, value);
  return static_cast<int32_t>(value);
}

void CheckEqualLengths(int64_t first, int64_t other, std::string_view unit) {
  if (first == other) return;
  throw InvalidArgument(
      fmt::format("the operands differ in length: {} and {} {}", first, other, unit));
}

// Fills in what operand number `position` says.
void AddOperand(const Tensor& tensor, size_t position, Instruction& instruction) {
  Operand& operand = instruction.operands[position] = OperandOf(tensor);
  switch (instruction.kind) {
    case Kind::kCopy:
      if (position == 0) instruction.count = tensor.bytes();
      CheckEqualLengths(instruction.count, tensor.bytes(), "bytes");
      instruction.repeat = 1;
      break;
    case Kind::kVector:
      if (position == 0) instruction.count = tensor.size;
      CheckEqualLengths(instruction.count, tensor.size, "elements");
      break;
    case Kind::kCube:
      break;
    case Kind::kAccess:
      instruction.count = tensor.bytes();
      break;
    case Kind::kSlot:
      if (tensor.size == 0) throw InvalidArgument("the workspace is empty");
      operand.limit = std::min(tensor.limit, tensor.offset + tensor.bytes());
      break;
    default:
      if (tensor.size == 1) break;
      throw InvalidArgument(
          fmt::format("the operand has {} elements, but must be one, as in x[0]", tensor.size));
  }
}

}  // namespace

bool Command::is_constant() const {
  const auto* value = std::get_if<Expression>(&scalar);
  return id.is_constant() && index.is_constant() && (!mode || mode->is_constant()) &&
         (value == nullptr || value->is_constant()) &&
         std::ranges::all_of(arguments, &Expression::is_constant, &Argument::value) &&
         std::ranges::all_of(operands, [](const View& view) {
           return view.from.is_constant() && view.to.is_constant();
         });
}

Tensor Resolve(const View& view, const std::vector<Tensor>& buffers, Frame& frame) {
  const auto element = [&frame](const Expression& expression) {
    const int64_t index = expression.Evaluate(frame);
    if (index > -kFarthestElement && index < kFarthestElement) return index;
    throw InvalidArgument(fmt::format("index {} is beyond any memory", index));
  };
  const int64_t from = element(view.from);
  const int64_t to = view.single ? from + 1 : element(view.to);
  if (to < from) throw InvalidArgument(fmt::format("[{}:{}] ends before it starts", from, to));
  return buffers[view.buffer].Slice(from, to);
}

Instruction Assemble(const Command& command, const std::vector<Tensor>& buffers, Frame& frame,
                     size_t part) {
  Instruction instruction;
  instruction.kind = command.kind;
  instruction.op = command.op;
  instruction.pipe = command.pipe;
  instruction.event = command.event;
  instruction.flags = command.flags;
  instruction.id = Narrow(command.id.Evaluate(frame), "id");
  if (command.mode) {
    const int64_t mode = command.mode->Evaluate(frame);
    if (mode < 0 || mode >= kAnyMode) RefuseRange("mode", mode);
    instruction.mode = mode;
  } else if (instruction.Is(Kind::kCounter, CounterOp::kWait)) {
    instruction.mode = kAnyMode;
  }
  if (instruction.Is(Kind::kSlot, SlotOp::kSyncAll)) {
    instruction.count = command.index.Evaluate(frame);
  } else {
    instruction.index = Narrow(command.index.Evaluate(frame), "block index");
  }
  if (command.operands.empty()) return instruction;

  if (command.kind == Kind::kAccess) {
    instruction.op = static_cast<uint8_t>(command.operands[part].access);
    instruction.flags = part > 0 ? kContinues : 0;
    AddOperand(Resolve(command.operands[part], buffers, frame), 0, instruction);
    return instruction;
  }
  for (size_t i = 0; i < command.operands.size(); ++i) {
    AddOperand(Resolve(command.operands[i], buffers, frame), i, instruction);
  }
  if (command.kind == Kind::kCube) {
    std::vector<NamedArgument> arguments;
    arguments.reserve(command.arguments.size());
    for (const auto& [name, value] : command.arguments) {
      arguments.push_back({name, value.Evaluate(frame)});
    }
    SetArguments(instruction, FindRow(instruction)->fields(), arguments);
  }
  if (const auto* value = std::get_if<Expression>(&command.scalar)) {
    const DataType type = buffers[command.operands.back().buffer].type;
    instruction.scalar = Number(value->Evaluate(frame)).ToBits(type);
  } else {
    instruction.scalar = std::get<uint64_t>(command.scalar);
  }
  return instruction;
}

}  // namespace vnpu::script
