#include "vnpu/ascendc/copy.h"

#include <fmt/core.h>

#include <algorithm>

#include "client/ascendc/kernel/architectures.h"
#include "client/ascendc/kernel/buffers.h"
#include "client/ascendc/kernel/call_check.h"
#include "client/ascendc/kernel/events.h"
#include "client/ascendc/kernel/kernel_core.h"
#include "client/ascendc/kernel/matmul/hooks.h"
#include "common/isa/names.h"
#include "common/isa/views.h"
#include "vnpu/ascendc/cube/layout_copy.h"
#include "vnpu/ascendc/pipe.h"
#include "vnpu/detail/vector_op.h"

namespace vnpu::ascendc {
namespace {

constexpr int kMaxPieces = 4095;

Instruction CopyOf(const Operand& to, const Operand& from, uint32_t pieces, int64_t bytes,
                   Line line) {
  RequireBuffer(to, line);
  RequireBuffer(from, line);
  if (pieces > kMaxPieces) {
    Fault(FindingKind::kIllegalInstruction,
          fmt::format("blockCount is {}, but can be at most {}", pieces, kMaxPieces), line);
  }
  Instruction copy = Instruction::Of(Kind::kCopy, Atomic::kNone);
  copy.operands[0] = to;
  copy.operands[1] = from;
  copy.repeat = pieces;
  copy.count = bytes;

  const Registers& registers = KernelCore::Current().registers;
  DataType type = to.type == DataType::kInt4 ? DataType::kUint8 : to.type;
  if (to.memory == Memory::GM && registers.atomic != Atomic::kNone) {
    copy.op = static_cast<uint8_t>(registers.atomic);
    type = registers.atomic_type;
  }
  copy.operands[0].type = copy.operands[1].type = type;
  return copy;
}

// Enough of a copy to tell which cores skip it.
Instruction PathOf(const Operand& to, const Operand& from) {
  return {.kind = Kind::kCopy, .operands = {to, from}};
}

AscendC::DataCopyParams Narrowed(const AscendC::DataCopyParams& shape, const CallCheck& check) {
  const auto fit = [&](const char* field, int value, bool has_effect) {
    return static_cast<int>(check.Fit(field, value, UINT16_MAX, has_effect));
  };
  const int pieces = fit("blockCount", shape.blockCount, true);
  const int length = fit("blockLen", shape.blockLen, pieces > 0);
  const bool has_gaps = pieces > 1 && length > 0;
  return {pieces, length, fit("srcStride", shape.srcStride, has_gaps),
          fit("dstStride", shape.dstStride, has_gaps)};
}

void CheckElementAlignment(const Operand& to, const Operand& from, const CallCheck& check) {
  const Operand& gm = to.memory == Memory::GM ? to : from;
  check.RequireOnA2(
      gm.memory != Memory::GM || gm.offset % SizeOf(gm.type) == 0,
      "its address in GM is no multiple of {}, the size of an element; DataCopyPad takes any",
      SizeOf(gm.type));
}

void PostUnlessEmpty(const Instruction& copy, Line line) {
  if (copy.repeat > 0 && copy.count > 0 && !matmul::HandOverCopy(copy, line)) Post(copy, line);
}

// Without a value, padding that was asked for is unspecified, and the filler of a piece that has
// none repeats its first element.
void AddPadding(Instruction& copy, const AscendC::DataCopyPadParams& padding, Line line) {
  const int element = SizeOf(copy.operands[0].type);
  const int before = padding.leftPadding * element;
  const int after = padding.rightPadding * element;
  if (std::max(before, after) > kBlockBytes) {
    Fault(FindingKind::kIllegalInstruction,
          fmt::format("the paddings are {} and {} bytes, but each can be at most {}", before, after,
                      kBlockBytes),
          line);
  }
  copy.pad_before = before;
  copy.pad_after = after;

  std::optional<uint64_t> bits = KernelCore::Current().registers.pad_bits;
  if (padding.isPad) {
    bits = before + after > 0 ? std::optional(padding.paddingValue) : std::nullopt;
  }
  if (!bits && before + after > 0) {
    bits = ~uint64_t{0};  // A NaN in every floating type.
    copy.flags |= kSpoils;
  }
  CallCheck(copy, line, "DataCopyPad")
      .RequireOnA2(element < 8 || !padding.isPad || bits.value_or(0) == 0,
                   "paddingValue must be 0 for a 64-bit type");
  copy.mode = static_cast<uint8_t>(bits ? Padding::kScalar : Padding::kFirstElement);
  copy.scalar = bits.value_or(0) & ~uint64_t{0} >> (64 - 8 * element);
}

// The top of UB, as far down as the core's TPipe has not handed it out.
Operand FillScratch(DataType type, Line line) {
  constexpr int64_t kMostScratch = 8 << 10;
  const KernelCore& core = KernelCore::Current();
  const int64_t top = core.BytesOf(Memory::UB);
  const int64_t used =
      core.registers.pipe != nullptr ? core.registers.pipe->BytesUsed(Memory::UB) : 0;
  if (used == top) Fault(FindingKind::kOutOfBounds, "InitOutput finds no free byte in UB", line);
  return {.offset = std::max(used, top - kMostScratch),
          .limit = top,
          .memory = Memory::UB,
          .type = type};
}

}  // namespace

void PostCopy(const Operand& to, const Operand& from, int64_t bytes, Line line) {
  const Instruction copy = CopyOf(to, from, 1, bytes / kBlockBytes * kBlockBytes, line);
  if (copy.count > 0) CheckElementAlignment(to, from, CallCheck(copy, line, "DataCopy"));
  PostUnlessEmpty(copy, line);
}

void PostCopy(const Operand& to, const Operand& from, const AscendC::DataCopyParams& given,
              Line line) {
  const Instruction path = PathOf(to, from);
  const CallCheck check(path, line, "DataCopy");
  const AscendC::DataCopyParams shape = Narrowed(given, check);
  if (shape.blockCount > 0 && shape.blockLen > 0) CheckElementAlignment(to, from, check);
  if (to.memory == Memory::BT || to.memory == Memory::FB)
    return PostTableCopy(to, from, shape, line);
  Instruction copy = CopyOf(to, from, shape.blockCount, shape.blockLen * kBlockBytes, line);
  copy.operands[0].stride = copy.count + shape.dstStride * kBlockBytes;
  copy.operands[1].stride = copy.count + shape.srcStride * kBlockBytes;
  PostUnlessEmpty(copy, line);
}

void PostPaddedCopy(const Operand& to, const Operand& from, const AscendC::DataCopyExtParams& shape,
                    const AscendC::DataCopyPadParams& padding, Line line) {
  if (Architecture() == kAscend910 || Architecture() == kAscend310P) {
    Fault(FindingKind::kIllegalInstruction,
          fmt::format("chip {} has no DataCopyPad", KernelCore::Current().chip().name), line);
  }
  Instruction copy = CopyOf(to, from, shape.blockCount, shape.blockLen, line);
  CallCheck(copy, line, "DataCopyPad")
      .RequireOnA2(shape.blockCount == 0 || shape.blockLen % SizeOf(to.type) == 0,
                   "blockLen is {} bytes, which splits an element of {}", shape.blockLen,
                   Name(to.type));
  if (to.memory != Memory::GM) AddPadding(copy, padding, line);
  const auto stride = [&](const Operand& side, int64_t gap) {
    if (side.memory == Memory::GM) return copy.count + gap;
    return WholeBlocks(copy.pad_before + copy.count + copy.pad_after) + gap * kBlockBytes;
  };
  copy.operands[0].stride = stride(to, shape.dstStride);
  copy.operands[1].stride = stride(from, shape.srcStride);
  PostUnlessEmpty(copy, line);
}

void PostPaddedCopy(const Operand& to, const Operand& from, const AscendC::DataCopyParams& given,
                    const AscendC::DataCopyPadParams& padding, Line line) {
  const Instruction path = PathOf(to, from);
  const AscendC::DataCopyParams shape = Narrowed(given, CallCheck(path, line, "DataCopyPad"));
  PostPaddedCopy(to, from,
                 AscendC::DataCopyExtParams(shape.blockCount, shape.blockLen, shape.srcStride,
                                            shape.dstStride, 0),
                 padding, line);
}

void PostFill(const Operand& to, int64_t elements, uint64_t bits, Line line) {
  if (KernelCore::Current().is_cube() || elements <= 0) return;
  // Any element is a pattern of 32 bits, or else of 64.
  const int size = SizeOf(to.type);
  for (int filled = size; filled < 4; filled *= 2) bits |= bits << 8 * filled;
  const Operand scratch = FillScratch(size == 8 ? DataType::kUint64 : DataType::kUint32, line);
  const int64_t bytes = elements * size;
  const int64_t piece = std::min(scratch.limit - scratch.offset, WholeBlocks(bytes));

  Instruction duplicate = Instruction::Of(Kind::kVector, VectorOp::kDuplicate);
  duplicate.operands[0] = scratch;
  duplicate.count = piece / SizeOf(scratch.type);
  duplicate.scalar = bits;
  Post(duplicate, line);
  PostHandoff(Event::V_MTE3, line);
  for (int64_t done = 0; done < bytes; done += piece) {
    Operand part = to;
    part.offset += done;
    Post(CopyOf(part, scratch, 1, std::min(piece, bytes - done), line), line);
  }
  PostHandoff(Event::MTE3_V, line);  // The next call reuses the scratch.
}

void SetAtomic(Atomic mode) {
  KernelCore& core = KernelCore::Current();
  core.registers.atomic = mode;
  if (mode != Atomic::kNone) core.registers.atomic_from = &core.CurrentPath();
}
void SetAtomic(DataType type) { KernelCore::Current().registers.atomic_type = type; }
void SetPadBits(uint64_t bits) { KernelCore::Current().registers.pad_bits = bits; }

}  // namespace vnpu::ascendc
