#include "vnpu/ascendc/builtins/copy.h"

#include <fmt/core.h>

#include <cstdint>

#include "client/ascendc/kernel/buffers.h"
#include "client/ascendc/kernel/kernel_core.h"

namespace vnpu::ascendc {
namespace {

constexpr int64_t kMostBursts = 4095;
constexpr int64_t kMostPaddedLength = (1 << 21) - 1;
constexpr int64_t kMostPaddingBytes = 32;

void CheckBursts(const CopyEnd& to, const CopyEnd& from, int64_t bursts, int64_t most_gap,
                 const Caller& caller) {
  CheckField(caller, "the number of bursts", bursts, kMostBursts);
  if (bursts <= 1) return;  // The gaps are then unused, and kernels leave anything in them.
  CheckField(caller, "the source's gap", from.gap, most_gap);
  CheckField(caller, "the destination's gap", to.gap, most_gap);
}

}  // namespace

Operand OperandOf(const CopyEnd& end, DataType type, const Caller& caller) {
  if (end.memory == Memory::GM) return GlobalOperand(end.address, type, caller.line);
  return LocalOperand(end.memory, end.address, type, caller);
}

void PostBlocks(const CopyEnd& to, const CopyEnd& from, int64_t bytes, const Caller& caller) {
  if (bytes % kBlockBytes != 0) {
    Fault(FindingKind::kBadArgument,
          fmt::format("{}: the size is {} bytes; it must be a multiple of {}", caller.name, bytes,
                      kBlockBytes),
          caller.line);
  }
  PostBursts(to, from, 1, bytes / kBlockBytes, caller);
}

void PostBursts(const CopyEnd& to, const CopyEnd& from, int64_t bursts, int64_t length,
                const Caller& caller) {
  CheckBursts(to, from, bursts, UINT16_MAX, caller);
  CheckField(caller, "the length of a burst", length, UINT16_MAX);
  PostCopy(OperandOf(to, DataType::kUint8, caller), OperandOf(from, DataType::kUint8, caller),
           AscendC::DataCopyParams(bursts, length, from.gap, to.gap), caller.line);
}

void PostPaddedBursts(const CopyEnd& to, const CopyEnd& from, DataType type, int64_t bursts,
                      int64_t length, int64_t left, int64_t right, const Caller& caller) {
  CheckBursts(to, from, bursts, UINT32_MAX, caller);
  CheckField(caller, "the length of a burst", length, kMostPaddedLength);
  CheckField(caller, "the left padding", left, kMostPaddingBytes / SizeOf(type));
  CheckField(caller, "the right padding", right, kMostPaddingBytes / SizeOf(type));
  if (to.memory == Memory::GM && left + right > 0)
    NotImplemented("padding a copy to GM", caller.line);
  PostPaddedCopy(OperandOf(to, type, caller), OperandOf(from, type, caller),
                 AscendC::DataCopyExtParams(bursts, length, from.gap, to.gap, 0),
                 AscendC::DataCopyPadParams(false, left, right, 0), caller.line);
}

void EnableAtomic(DataType type) {
  SetAtomic(type);
  if (KernelCore::Current().registers.atomic == Atomic::kNone) SetAtomic(Atomic::kAdd);
}

}  // namespace vnpu::ascendc
