#include "vnpu/ascendc/element.h"

#include <vector>

#include "client/ascendc/kernel/kernel_core.h"

namespace vnpu::ascendc {
namespace {

Instruction ScalarAccess(AccessOp op, const Operand& element, Cache cache, Line line) {
  RequireBuffer(element, line);
  if (element.type == DataType::kInt4) NotImplemented("scalar access to int4b_t", line);
  Instruction access = Instruction::Of(Kind::kScalar, op);
  access.operands[0] = element;
  access.flags = cache == Cache::kBypass ? kUncached : 0;
  return access;
}

}  // namespace

void RequireBuffer(const Operand& operand, Line line) {
  if (operand.memory != Memory::kNone) return;
  Fault(FindingKind::kIllegalInstruction,
        "the LocalTensor has no buffer, or one in a memory that only matrix instructions use",
        line);
}

uint64_t ReadScalar(const Operand& element, Line line, Cache cache) {
  return Evaluate(ScalarAccess(AccessOp::kRead, element, cache, line), line);
}

void WriteScalar(const Operand& element, uint64_t bits, Line line, Cache cache) {
  Instruction write = ScalarAccess(AccessOp::kWrite, element, cache, line);
  write.scalar = bits;
  Post(write, line);
}

DeferredRead::DeferredRead(const Operand& element, Line line)
    : element_(element), line_(line), pending_(true) {
  KernelCore::Current().deferred_reads.push_back(this);
}

uint64_t DeferredRead::Get() const {
  if (pending_) {
    Settle(0);
    bits_ = ReadScalar(element_, line_);
  }
  return bits_;
}

void DeferredRead::Settle(uint64_t bits) const {
  if (pending_) std::erase(KernelCore::Current().deferred_reads, this);
  pending_ = false;
  bits_ = bits;
}

}  // namespace vnpu::ascendc
