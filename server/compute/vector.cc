#include "server/compute/vector.h"

#include "common/names.h"
#include "server/compute/layout.h"
#include "server/compute/operands.h"

namespace vnpu::compute {
namespace {

struct Operation {
  Formula formula;
  int operands;
};

constexpr Operation kOperations[] = {{Formula::kAdd, 3}, {Formula::kSub, 3},   {Formula::kMul, 3},
                                     {Formula::kDiv, 3}, {Formula::kMax, 3},   {Formula::kMin, 3},
                                     {Formula::kAdd, 2}, {Formula::kMul, 2},   {Formula::kMax, 2},
                                     {Formula::kMin, 2}, {Formula::kSecond, 1}};

Layout LayoutOf(const Instruction& instruction, int index) {
  const Operand& operand = instruction.operands[index];
  const int width = kRepeatBytes / SizeOf(operand.type);
  return {.sweep = Sweep::Repeated(instruction.repeat, width, LaneSet(instruction.mask, width)),
          .lane_bits = BitsOf(operand.type),
          .block_step = operand.block_stride * kBlockBytes,
          .repeat_step = operand.stride * kBlockBytes,
          .read = index > 0,
          .written = index == 0};
}

}  // namespace

bool InspectVector(const Instruction& instruction, Extents& extents, std::string& why) {
  if (instruction.op >= std::size(kOperations)) return Refuse(why, "op is unknown");
  const Operation& operation = kOperations[instruction.op];
  const DataType type = instruction.operands[0].type;
  if (type > DataType::kFloat) return Refuse(why, "type {} is not allowed", Name(type));
  if (instruction.count < 0 || instruction.count > kMaxLength) {
    return Refuse(why, "count is {}; it must be from 0 to {}", instruction.count, kMaxLength);
  }
  for (int i = 0; i < operation.operands; ++i) {
    const Operand& operand = instruction.operands[i];
    if (operand.memory != Memory::UB) return Refuse(why, "operand {} must be in UB", i);
    if (operand.type != type) return Refuse(why, "operand {} must have type {}", i, Name(type));
    const int64_t offset = SafeOffset(operand);
    if (instruction.Has(kMasked)) {
      if (instruction.repeat > 4096 || operand.stride < 0 || operand.stride > 65535) {
        return Refuse(why, "repeat must be at most 4096, and strides from 0 to 65535");
      }
      extents[i] = LayoutOf(instruction, i).ExtentAt(offset);
    } else if (instruction.count > 0) {
      extents[i] = {offset, offset + instruction.count * SizeOf(type), kBlockBytes, i > 0, i == 0};
    }
  }
  return true;
}

void TraceVector(const Instruction& instruction, int operand, const Buffers& /*buffers*/,
                 std::vector<Range>& ranges) {
  LayoutOf(instruction, operand).Trace(instruction.operands[operand].offset, ranges);
}

uint64_t ExecuteVector(const Instruction& instruction, const Buffers& buffers) {
  const Operation& operation = kOperations[instruction.op];
  const DataType type = instruction.operands[0].type;
  const Kernel kernel = BestKernels().Find(operation.formula, type);
  const auto block = Broadcast(instruction.scalar, type);
  const auto* scalar = reinterpret_cast<const std::byte*>(block.data());
  const bool binary = operation.operands == 3;
  if (!instruction.Has(kMasked)) {
    if (instruction.count == 0) return 0;
    RunKernel(kernel, AddressOf(instruction, buffers, 0),
              AddressOf(instruction, buffers, operation.operands > 1 ? 1 : 0),
              binary ? AddressOf(instruction, buffers, 2) : scalar, binary ? kBlockBytes : 0,
              instruction.count * SizeOf(type));
    return 0;
  }
  const Layout destination = LayoutOf(instruction, 0);
  Stage stages[3];
  for (int64_t repeat = 0; repeat < destination.sweep.repeats; ++repeat) {
    for (int i = 1; i < operation.operands; ++i) {
      LayoutOf(instruction, i).Load(AddressOf(instruction, buffers, i), repeat, stages[i]);
    }
    RunKernel(kernel, stages[0].bytes, stages[1].bytes, binary ? stages[2].bytes : scalar,
              binary ? kBlockBytes : 0, kRepeatBytes);
    destination.Store(stages[0], repeat, AddressOf(instruction, buffers, 0));
  }
  return 0;
}

}  // namespace vnpu::compute
