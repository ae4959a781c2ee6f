#include "tests/unit/model/program.h"

#include <fmt/core.h>

#include <stdexcept>

#include "common/isa/arguments.h"
#include "common/isa/describe.h"
#include "common/isa/names.h"

namespace vnpu::test {
namespace {

template <typename Op>
Instruction Make(Kind kind, Op op, Pipe pipe = Pipe::kNone, int id = 0) {
  Instruction instruction = Instruction::Of(kind, op);
  instruction.pipe = pipe;
  instruction.id = id;
  return instruction;
}

Instruction Flag(SyncOp op, Event event, int id) {
  Instruction instruction = Make(Kind::kFlag, op, Pipe::kNone, id);
  instruction.event = event;
  return instruction;
}

Instruction Slot(SlotOp op, int block, int id, uint8_t flags, int64_t offset = 0) {
  Instruction instruction = Make(Kind::kSlot, op, Pipe::kNone, id);
  instruction.index = block;
  instruction.flags = flags;
  instruction.operands[0] = Gm(offset, kWorkspace);
  return instruction;
}

Instruction Counter(CounterOp op, int mode, Pipe pipe, int id) {
  Instruction instruction = Make(Kind::kCounter, op, pipe, id);
  instruction.mode = mode;
  return instruction;
}

Instruction WithData(Instruction instruction, int64_t count, Operand first, Operand second = {}) {
  instruction.count = count;
  instruction.operands[0] = first;
  instruction.operands[1] = second;
  return instruction;
}

template <typename Arguments>
Instruction Packed(Instruction instruction, const Arguments& arguments) {
  if (const auto why = Pack(arguments, instruction)) throw std::logic_error(*why);
  return instruction;
}

}  // namespace

void Program::NumberLines() {
  uint32_t line = 0;
  for (ClientCode& client : clients) {
    for (Instruction& instruction : client.code) instruction.site = ++line;
  }
}

std::string Program::ToString() const {
  std::string text =
      fmt::format("chip {}, {} blocks of {}, cores {}, depth {}, autosync {}\n", chip, blocks,
                  Name(kernel), resident_blocks, queue_depth, autosync);
  for (const ClientCode& client : clients) {
    if (client.code.empty()) continue;
    text += fmt::format("{} {}:\n", topology().NameOf(client.core),
                        client.pipe == Pipe::kNone ? "" : Name(client.pipe));
    for (const Instruction& in : client.code) {
      text += fmt::format("{:4}  {} {}", in.site, Describe(in), DescribeArguments(in));
      for (const Operand& operand : in.operands) {
        if (operand.memory == Memory::kNone) continue;
        text += fmt::format(" {}@{}/{}/{}", Name(operand.memory), operand.offset, operand.stride,
                            operand.block_stride);
      }
      text += fmt::format("  (op {}, count {}, repeat {}, flags {}, mask {:x})\n", in.op, in.count,
                          in.repeat, in.flags, in.mask[0]);
    }
  }
  return text;
}

Operand Gm(int64_t offset, uint32_t allocation) {
  return {
      .offset = offset, .allocation = allocation, .memory = Memory::GM, .type = DataType::kFloat};
}
Operand Local(int64_t offset, Memory memory) {
  return {.offset = offset, .memory = memory, .type = DataType::kFloat};
}

Instruction SetFlag(Event event, int id) { return Flag(SyncOp::kSet, event, id); }
Instruction WaitFlag(Event event, int id) { return Flag(SyncOp::kWait, event, id); }
Instruction Barrier(Pipe pipe) { return Make(Kind::kBarrier, BarrierOp::kPipe, pipe); }
Instruction IBSet(int block, int id, uint8_t flags) {
  return Slot(SlotOp::kIBSet, block, id, flags);
}
Instruction IBWait(int block, int id, uint8_t flags) {
  return Slot(SlotOp::kIBWait, block, id, flags);
}
Instruction SyncAll(uint8_t flags) {
  Instruction instruction = Make(Kind::kCounter, CounterOp::kSyncAll);
  instruction.flags = flags;
  return instruction;
}
Instruction SoftSyncAll(int64_t workspace_offset) {
  return Slot(SlotOp::kSyncAll, 0, 0, 0, workspace_offset);
}
Instruction CrossSet(int mode, Pipe pipe, int id) {
  return Counter(CounterOp::kSet, mode, pipe, id);
}
Instruction CrossWait(int mode, Pipe pipe, int id) {
  return Counter(CounterOp::kWait, mode, pipe, id);
}
Instruction Lock(Pipe pipe, int id) { return Make(Kind::kMutex, SyncOp::kWait, pipe, id); }
Instruction Unlock(Pipe pipe, int id) { return Make(Kind::kMutex, SyncOp::kSet, pipe, id); }

Instruction Copy(Operand to, Operand from, int64_t bytes, Atomic atomic) {
  Instruction instruction = WithData(Make(Kind::kCopy, atomic), bytes, to, from);
  instruction.repeat = 1;
  return instruction;
}
Instruction Abs(Operand to, Operand from, int64_t elements) {
  return WithData(Make(Kind::kVector, VectorOp::kAbs), elements, to, from);
}
Instruction Scalar(AccessOp op, Operand element, uint64_t bits) {
  Instruction instruction = WithData(Make(Kind::kScalar, op), 0, element);
  instruction.scalar = bits;
  return instruction;
}
Instruction Flush(Operand element) { return WithData(Make(Kind::kCacheFlush, 0), 0, element); }
Instruction Access(Pipe pipe, AccessOp op, Operand start, int64_t bytes) {
  return WithData(Make(Kind::kAccess, op, pipe), bytes, start);
}

Instruction Mmad(int first, int count, UnitFlag unit_flag) {
  Instruction mmad = WithData(Make(Kind::kCube, CubeOp::kMmad), 0, Local(1024 * first, Memory::L0C),
                              Local(0, Memory::L0A));
  mmad.operands[2] = Local(0, Memory::L0B);
  return Packed(mmad, MmadArguments{.m = 16, .n = 16 * count, .k = 1, .unit_flag = unit_flag});
}
Instruction Fixpipe(Operand to, int first, int count, UnitFlag unit_flag) {
  to.type = DataType::kInt8;
  return Packed(
      WithData(Make(Kind::kCube, CubeOp::kFixpipe), 0, to, Local(1024 * first, Memory::L0C)),
      FixpipeArguments{.m = 1, .n = 16 * count, .source_stride = 16, .unit_flag = unit_flag});
}

}  // namespace vnpu::test
