#include "common/wire/readable.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "common/isa/names.h"
#include "common/isa/table.h"
#include "vnpu/error.h"
#include "vnpu/number.h"
#include "vnpu/v1/instruction.pb.h"

namespace vnpu {
namespace {

using Message = v1::Instruction;

template <typename T>
T Narrow(int64_t value, std::string_view field, T last = std::numeric_limits<T>::max()) {
  if (value < 0 || value > static_cast<int64_t>(last)) {
    throw InvalidArgument(
        fmt::format("{} is {}; it must be 0 to {}", field, value, static_cast<int64_t>(last)));
  }
  return static_cast<T>(value);
}

static_assert(NumberOf(DataType::kUint8) == v1::UINT8 && NumberOf(DataType::kInt4) == v1::INT4);

// With no type, an operand is plain bytes.
DataType TypeOf(const v1::Operand& operand) {
  const int number = Narrow<int>(operand.type(), "type", v1::DataType_MAX);
  return number == v1::DATA_TYPE_UNSPECIFIED ? DataType::kUint8 : static_cast<DataType>(number - 1);
}

Operand OperandOf(const v1::Operand& operand) {
  const Memory memory = Narrow(operand.memory(), "memory", Memory::FB);
  return {.offset = operand.offset(),
          .limit = operand.limit(),
          .stride = operand.stride(),
          .allocation = operand.allocation(),
          .memory = memory == Memory::kNone && operand.allocation() != 0 ? Memory::GM : memory,
          .type = TypeOf(operand),
          .block_stride = Narrow<uint16_t>(operand.block_stride(), "block_stride")};
}

// A workspace that is present lies in the one memory that it can be in, unless it says otherwise.
Operand WorkspaceOf(bool present, const v1::Operand& message, Memory memory) {
  Operand operand = OperandOf(message);
  if (present && operand.memory == Memory::kNone) operand.memory = memory;
  return operand;
}

template <typename SlotMessage>
Instruction SlotOf(SlotOp op, const SlotMessage& slot) {
  Instruction in = Instruction::Of(Kind::kSlot, op);
  in.flags = slot.mix() ? kMix : 0;
  in.operands[0] = WorkspaceOf(slot.has_workspace(), slot.workspace(), Memory::GM);
  in.operands[1] = WorkspaceOf(slot.has_ub_workspace(), slot.ub_workspace(), Memory::UB);
  return in;
}

Instruction ExchangeOf(SlotOp op, const Message::Slot& slot) {
  Instruction in = SlotOf(op, slot);
  in.index = slot.block_idx();
  in.id = slot.event_id();
  return in;
}

Instruction SyncAllOf(const Message::SyncAll& sync) {
  if (sync.has_workspace()) {
    Instruction in = SlotOf(SlotOp::kSyncAll, sync);
    in.count = sync.used_cores();
    return in;
  }
  Instruction in = Instruction::Of(Kind::kCounter, CounterOp::kSyncAll);
  in.flags = sync.mix() ? kMix : 0;
  return in;
}

template <typename Op>
Instruction OnPipe(Kind kind, Op op, int pipe, int id = 0) {
  Instruction in = Instruction::Of(kind, op);
  in.pipe = PipeOf(pipe);
  in.id = id;
  return in;
}

Instruction CounterOf(CounterOp op, const Message::CrossCoreFlag& flag) {
  Instruction in = OnPipe(Kind::kCounter, op, flag.pipe(), flag.id());
  const bool any_mode = op == CounterOp::kWait && !flag.has_mode();
  in.mode = any_mode ? kAnyMode : Narrow<uint8_t>(flag.mode(), "mode", 4);
  return in;
}

Instruction CopyOf(const Message::Copy& copy) {
  Instruction in = Instruction::Of(Kind::kCopy, Narrow(copy.atomic(), "atomic", Atomic::kMin));
  in.operands[0] = copy.atomic() == Message::Copy::NONE
                       ? OperandOf(copy.destination())
                       : TypedOperandOf(copy.destination(), "an atomic copy's destination");
  in.operands[1] = OperandOf(copy.source());
  in.count = copy.bytes();
  in.repeat = std::max(copy.pieces(), 1U);
  return in;
}

// What Vector and Cube messages share: the operation, its operands and its named arguments.
template <typename Op, typename Computing>
Instruction OperationOf(Kind kind, const Computing& message, int fewest_operands) {
  const auto op = Parse<Op>(message.op());
  if (!op) {
    throw InvalidArgument(
        fmt::format("op '{}' is unknown; the operations are {}", message.op(), AllNames<Op>()));
  }
  if (message.operands_size() < fewest_operands || message.operands_size() > kMaxOperands) {
    throw InvalidArgument(
        fmt::format("operands: there must be {} to {}", fewest_operands, kMaxOperands));
  }
  Instruction in = Instruction::Of(kind, *op);
  for (int i = 0; const v1::Operand& operand : message.operands()) {
    const bool is_absent = operand.memory() == v1::MEMORY_UNSPECIFIED && operand.allocation() == 0;
    in.operands[i++] = is_absent ? OperandOf(operand) : TypedOperandOf(operand, "operands");
  }
  std::vector<NamedArgument> arguments;
  for (const auto& each : message.arguments()) arguments.push_back({each.name(), each.value()});
  SetArguments(in, FindRow(in)->fields(), arguments);
  return in;
}

Instruction CubeOf(const Message::Cube& cube) {
  Instruction in = OperationOf<CubeOp>(Kind::kCube, cube, 0);
  in.scalar = cube.bits();
  return in;
}

Instruction VectorOf(const Message::Vector& vector) {
  Instruction in = OperationOf<VectorOp>(Kind::kVector, vector, 1);
  const DataType last_type = in.operands[vector.operands_size() - 1].type;
  in.scalar = vector.has_bits() ? vector.bits() : Number(vector.scalar()).ToBits(last_type);
  if (!FindRow(in)->has_lanes) {
    if (vector.count() == 0 && vector.repeat() == 0 && vector.mask().empty()) return in;
    throw InvalidArgument(
        fmt::format("{} takes arguments, and no count, mask or repeat", vector.op()));
  }
  if (!vector.mask().empty() && vector.mask_size() != 2) {
    throw InvalidArgument("mask: there must be two words, or none");
  }
  std::ranges::copy(vector.mask(), in.mask);
  in.flags = vector.mask().empty() ? 0 : kMasked;
  in.count = vector.count();
  in.repeat = vector.repeat();
  in.mode = Narrow<uint8_t>(vector.mode(), "mode");
  return in;
}

Instruction ScalarOf(AccessOp op, const Message::Scalar& scalar) {
  Instruction in = Instruction::Of(Kind::kScalar, op);
  in.operands[0] = TypedOperandOf(scalar.element(), "element");
  in.scalar = scalar.bits();
  in.flags = scalar.uncached() ? kUncached : 0;
  return in;
}

Instruction FlushOf(const Message::CacheFlush& flush) {
  Instruction in = Instruction::Of(Kind::kCacheFlush, 0);
  in.operands[0] = WorkspaceOf(flush.has_element(), flush.element(), Memory::GM);
  return in;
}

std::vector<Instruction> AccessOf(const Message::Access& access) {
  std::vector<Instruction> parts;
  const auto add = [&](AccessOp op, const Message::Access::Range& range) {
    Instruction& in = parts.emplace_back(OnPipe(Kind::kAccess, op, access.pipe()));
    in.flags = parts.size() > 1 ? kContinues : 0;
    in.operands[0] = OperandOf(range.start());
    in.count = range.bytes();
  };
  for (const auto& range : access.reads()) add(AccessOp::kRead, range);
  for (const auto& range : access.writes()) add(AccessOp::kWrite, range);
  if (parts.empty()) add(AccessOp::kRead, {});
  return parts;
}

}  // namespace

Pipe PipeOf(int pipe) { return Narrow(pipe, "pipe", Pipe::ALL); }

Role RoleOf(int core, int core_kind, int pipe) {
  return {core, PipeOf(pipe), Narrow(core_kind, "core_kind", CoreKind::kAic)};
}

Instruction FlagInstruction(SyncOp op, int event, int id) {
  if (event != static_cast<uint8_t>(event) || !IsEvent(static_cast<Event>(event))) {
    throw InvalidArgument(fmt::format("event must be one of {}", AllNames<Event>()));
  }
  Instruction in = Instruction::Of(Kind::kFlag, op);
  in.event = static_cast<Event>(event);
  in.id = id;
  return in;
}

Operand TypedOperandOf(const v1::Operand& operand, std::string_view field) {
  if (operand.type() == v1::DATA_TYPE_UNSPECIFIED) {
    throw InvalidArgument(fmt::format("{}: type is needed", field));
  }
  return OperandOf(operand);
}

std::vector<Instruction> InstructionsOf(const v1::Instruction& message) {
  const Message& m = message;
  switch (m.operation_case()) {
    case Message::kSetFlag:
      return {FlagInstruction(SyncOp::kSet, m.set_flag().event(), m.set_flag().event_id())};
    case Message::kWaitFlag:
      return {FlagInstruction(SyncOp::kWait, m.wait_flag().event(), m.wait_flag().event_id())};
    case Message::kPipeBarrier:
      return {OnPipe(Kind::kBarrier, BarrierOp::kPipe, m.pipe_barrier().pipe())};
    case Message::kIbSet:
      return {ExchangeOf(SlotOp::kIBSet, m.ib_set())};
    case Message::kIbWait:
      return {ExchangeOf(SlotOp::kIBWait, m.ib_wait())};
    case Message::kSyncAll:
      return {SyncAllOf(m.sync_all())};
    case Message::kCrossCoreSetFlag:
      return {CounterOf(CounterOp::kSet, m.cross_core_set_flag())};
    case Message::kCrossCoreWaitFlag:
      return {CounterOf(CounterOp::kWait, m.cross_core_wait_flag())};
    case Message::kLock:
      return {OnPipe(Kind::kMutex, SyncOp::kWait, m.lock().pipe(), m.lock().id())};
    case Message::kUnlock:
      return {OnPipe(Kind::kMutex, SyncOp::kSet, m.unlock().pipe(), m.unlock().id())};
    case Message::kCopy:
      return {CopyOf(m.copy())};
    case Message::kVector:
      return {VectorOf(m.vector())};
    case Message::kCube:
      return {CubeOf(m.cube())};
    case Message::kGetValue:
      return {ScalarOf(AccessOp::kRead, m.get_value())};
    case Message::kSetValue:
      return {ScalarOf(AccessOp::kWrite, m.set_value())};
    case Message::kCacheFlush:
      return {FlushOf(m.cache_flush())};
    case Message::kAccess:
      return AccessOf(m.access());
    case Message::OPERATION_NOT_SET:
      break;
  }
  throw InvalidArgument("instructions: each must have an operation");
}

}  // namespace vnpu
