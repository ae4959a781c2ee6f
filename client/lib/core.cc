#include "vnpu/core.h"

#include <fmt/core.h>

#include <initializer_list>
#include <utility>

#include "client/lib/issuer.h"
#include "common/isa/arguments.h"
#include "common/isa/names.h"
#include "vnpu/error.h"

namespace vnpu {
namespace {

uint8_t FlagsOf(Scope scope) { return scope == Scope::kMix ? kMix : 0; }

Instruction Flag(SyncOp op, Event event, int id) {
  Instruction in = Instruction::Of(Kind::kFlag, op);
  in.event = event;
  in.id = id;
  return in;
}

template <typename Op>
Instruction OnPipe(Kind kind, Op op, Pipe pipe, int id = 0) {
  Instruction in = Instruction::Of(kind, op);
  in.pipe = pipe;
  in.id = id;
  return in;
}

// No chip has a mode that does not fit, so any illegal one will do in its place.
uint8_t ModeOf(int mode) { return mode >= 0 && mode < kAnyMode ? mode : kAnyMode - 1; }

Instruction Slot(SlotOp op, const Tensor& workspace, Scope scope, int block_idx = 0,
                 int event_id = 0) {
  Instruction in = Instruction::Of(Kind::kSlot, op);
  in.operands[0] = OperandOf(workspace);
  if (workspace.memory != Memory::kNone)
    in.operands[0].limit = workspace.offset + workspace.bytes();
  in.flags = FlagsOf(scope);
  in.index = block_idx;
  in.id = event_id;
  return in;
}

template <typename Arguments>
Instruction Cube(CubeOp op, std::initializer_list<const Tensor*> operands,
                 const Arguments& arguments) {
  Instruction in = Instruction::Of(Kind::kCube, op);
  for (Operand* next = in.operands; const Tensor* operand : operands) *next++ = OperandOf(*operand);
  if (const auto why = Pack(arguments, in)) {
    throw InvalidArgument(fmt::format("{}: {}", Name(op), *why));
  }
  return in;
}

Instruction Vector(VectorOp op, std::initializer_list<const Tensor*> operands, Number scalar = 0) {
  Instruction in = Instruction::Of(Kind::kVector, op);
  const Tensor& to = **operands.begin();
  Operand* next = in.operands;
  for (const Tensor* operand : operands) {
    if (operand->size != to.size || operand->type != to.type) {
      throw InvalidArgument(fmt::format("the operands of {} differ: {}[{}] and {}[{}]", Name(op),
                                        Name(to.type), to.size, Name(operand->type),
                                        operand->size));
    }
    *next++ = OperandOf(*operand);
  }
  in.count = to.size;
  if (operands.size() < 3) in.scalar = scalar.ToBits(to.type);
  return in;
}

Instruction Scalar(AccessOp op, const Tensor& element, uint8_t flags, Number value = 0) {
  Instruction in = Instruction::Of(Kind::kScalar, op);
  in.operands[0] = OperandOf(element);
  in.flags = flags;
  if (op == AccessOp::kWrite) in.scalar = value.ToBits(element.type);
  return in;
}

void FinishQuietly(Issuer* issuer) noexcept {
  try {
    if (issuer != nullptr) issuer->Finish();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // The server is lost, and the next call that can throw will say so.
  }
}

}  // namespace

Core::Core(std::unique_ptr<Issuer> issuer) : issuer_(std::move(issuer)) {}

Core::Core(Core&&) noexcept = default;

Core& Core::operator=(Core&& other) noexcept {
  if (this == &other) return *this;
  FinishQuietly(issuer_.get());
  issuer_ = std::move(other.issuer_);
  return *this;
}

Core::~Core() { FinishQuietly(issuer_.get()); }

const Role& Core::role() const { return issuer_->role(); }

void Core::Finish() { issuer_->Finish(); }

void Core::SetFlag(Event event, int id, Wait wait, Where where) {
  issuer_->Call(Flag(SyncOp::kSet, event, id), wait, where);
}

void Core::WaitFlag(Event event, int id, Wait wait, Where where) {
  issuer_->Call(Flag(SyncOp::kWait, event, id), wait, where);
}

void Core::PipeBarrier(Pipe pipe, Where where) {
  issuer_->Post(OnPipe(Kind::kBarrier, BarrierOp::kPipe, pipe), where);
}

void Core::IBSet(const Tensor& workspace, int block_idx, int event_id, Wait wait, Scope scope,
                 Where where) {
  issuer_->Call(Slot(SlotOp::kIBSet, workspace, scope, block_idx, event_id), wait, where);
}

void Core::IBWait(const Tensor& workspace, int block_idx, int event_id, Wait wait, Scope scope,
                  Where where) {
  issuer_->Call(Slot(SlotOp::kIBWait, workspace, scope, block_idx, event_id), wait, where);
}

void Core::SyncAll(Wait wait, Scope scope, Where where) {
  Instruction in = Instruction::Of(Kind::kCounter, CounterOp::kSyncAll);
  in.flags = FlagsOf(scope);
  issuer_->Call(in, wait, where);
}

void Core::SoftSyncAll(const Tensor& workspace, int used_cores, Wait wait, Scope scope,
                       Where where) {
  Instruction in = Slot(SlotOp::kSyncAll, workspace, scope);
  in.count = used_cores;
  issuer_->Call(in, wait, where);
}

void Core::CrossCoreSetFlag(int mode, Pipe pipe, int id, Where where) {
  Instruction in = OnPipe(Kind::kCounter, CounterOp::kSet, pipe, id);
  in.mode = ModeOf(mode);
  issuer_->Post(in, where);
}

void Core::CrossCoreWaitFlag(int id, Wait wait, Pipe pipe, std::optional<int> mode, Where where) {
  Instruction in = OnPipe(Kind::kCounter, CounterOp::kWait, pipe, id);
  in.mode = mode ? ModeOf(*mode) : kAnyMode;
  issuer_->Call(in, wait, where);
}

void Core::Lock(Pipe pipe, int id, Where where) {
  issuer_->Post(OnPipe(Kind::kMutex, SyncOp::kWait, pipe, id), where);
}

void Core::Unlock(Pipe pipe, int id, Where where) {
  issuer_->Post(OnPipe(Kind::kMutex, SyncOp::kSet, pipe, id), where);
}

void Core::DataCopy(const Tensor& to, const Tensor& from, Atomic atomic, Where where) {
  if (to.bytes() != from.bytes()) {
    throw InvalidArgument(
        fmt::format("the operands of DataCopy differ: {} bytes and {}", to.bytes(), from.bytes()));
  }
  Instruction in = Instruction::Of(Kind::kCopy, atomic);
  in.operands[0] = OperandOf(to);
  in.operands[1] = OperandOf(from);
  in.count = to.bytes();
  in.repeat = 1;
  issuer_->Post(in, where);
}

void Core::Add(const Tensor& to, const Tensor& a, const Tensor& b, Where where) {
  issuer_->Post(Vector(VectorOp::kAdd, {&to, &a, &b}), where);
}

void Core::Sub(const Tensor& to, const Tensor& a, const Tensor& b, Where where) {
  issuer_->Post(Vector(VectorOp::kSub, {&to, &a, &b}), where);
}

void Core::Mul(const Tensor& to, const Tensor& a, const Tensor& b, Where where) {
  issuer_->Post(Vector(VectorOp::kMul, {&to, &a, &b}), where);
}

void Core::Div(const Tensor& to, const Tensor& a, const Tensor& b, Where where) {
  issuer_->Post(Vector(VectorOp::kDiv, {&to, &a, &b}), where);
}

void Core::Max(const Tensor& to, const Tensor& a, const Tensor& b, Where where) {
  issuer_->Post(Vector(VectorOp::kMax, {&to, &a, &b}), where);
}

void Core::Min(const Tensor& to, const Tensor& a, const Tensor& b, Where where) {
  issuer_->Post(Vector(VectorOp::kMin, {&to, &a, &b}), where);
}

void Core::Adds(const Tensor& to, const Tensor& a, Number b, Where where) {
  issuer_->Post(Vector(VectorOp::kAdds, {&to, &a}, b), where);
}

void Core::Muls(const Tensor& to, const Tensor& a, Number b, Where where) {
  issuer_->Post(Vector(VectorOp::kMuls, {&to, &a}, b), where);
}

void Core::Maxs(const Tensor& to, const Tensor& a, Number b, Where where) {
  issuer_->Post(Vector(VectorOp::kMaxs, {&to, &a}, b), where);
}

void Core::Mins(const Tensor& to, const Tensor& a, Number b, Where where) {
  issuer_->Post(Vector(VectorOp::kMins, {&to, &a}, b), where);
}

void Core::Duplicate(const Tensor& to, Number value, Where where) {
  issuer_->Post(Vector(VectorOp::kDuplicate, {&to}, value), where);
}

void Core::LoadData(const Tensor& to, const Tensor& from, const LoadDataArguments& how,
                    Where where) {
  issuer_->Post(Cube(CubeOp::kLoadData, {&to, &from}, how), where);
}

void Core::Mmad(const Tensor& c, const Tensor& a, const Tensor& b, const MmadArguments& how,
                const Tensor& bias, Where where) {
  issuer_->Post(Cube(CubeOp::kMmad, {&c, &a, &b, &bias}, how), where);
}

void Core::Fixpipe(const Tensor& to, const Tensor& from, const FixpipeArguments& how,
                   const Tensor& scales, uint64_t scale, Where where) {
  Instruction in = Cube(CubeOp::kFixpipe, {&to, &from, &scales}, how);
  in.scalar = scale;
  issuer_->Post(in, where);
}

Number Core::GetValue(const Tensor& element, Where where) {
  return Number::FromBits(element.type,
                          issuer_->Evaluate(Scalar(AccessOp::kRead, element, 0), where));
}

void Core::SetValue(const Tensor& element, Number value, Where where) {
  issuer_->Post(Scalar(AccessOp::kWrite, element, 0, value), where);
}

Number Core::ReadGmByPassDCache(const Tensor& element, Where where) {
  return Number::FromBits(element.type,
                          issuer_->Evaluate(Scalar(AccessOp::kRead, element, kUncached), where));
}

void Core::WriteGmByPassDCache(const Tensor& element, Number value, Where where) {
  issuer_->Post(Scalar(AccessOp::kWrite, element, kUncached, value), where);
}

void Core::DataCacheCleanAndInvalid(const Tensor& element, Where where) {
  Instruction in = Instruction::Of(Kind::kCacheFlush, 0);
  in.operands[0] = OperandOf(element);
  issuer_->Post(in, where);
}

void Core::Access(Pipe pipe, const std::vector<Tensor>& reads, const std::vector<Tensor>& writes,
                  Where where) {
  uint8_t flags = 0;
  const auto post = [&](AccessOp op, const Tensor& range) {
    Instruction in = OnPipe(Kind::kAccess, op, pipe);
    in.operands[0] = OperandOf(range);
    in.count = range.bytes();
    in.flags = std::exchange(flags, kContinues);
    issuer_->Post(in, where);
  };
  for (const Tensor& range : reads) post(AccessOp::kRead, range);
  for (const Tensor& range : writes) post(AccessOp::kWrite, range);
  if (flags == 0) post(AccessOp::kRead, {});
}

}  // namespace vnpu
