#include "server/compute/copy.h"

#include <cstring>

#include "common/isa/chip.h"
#include "common/isa/names.h"
#include "server/compute/kernels.h"
#include "server/compute/operands.h"

namespace vnpu::compute {
namespace {

constexpr uint32_t kMaxPieces = 65535;
// The destination's size bounds the work, unless pieces land on each other.
constexpr int64_t kMaxOverlappingBytes = int64_t{16} << 20;

int64_t PieceBytes(const Instruction& copy, int operand) {
  if (operand != 0 || static_cast<Padding>(copy.mode) == Padding::kNone) return copy.count;
  return (copy.pad_before + copy.count + copy.pad_after + kBlockBytes - 1) & -kBlockBytes;
}

bool CheckPieces(const Instruction& copy, std::string& why) {
  if (copy.repeat > kMaxPieces) {
    return Refuse(why, "pieces is {}; it must be at most {}", copy.repeat, kMaxPieces);
  }
  for (const int operand : {0, 1}) {
    const int64_t stride = copy.operands[operand].stride;
    if (stride < 0 || stride > kMaxLength) {
      return Refuse(why, "the {}'s stride is {}; it must be from 0 to {}",
                    operand == 0 ? "destination" : "source", stride, kMaxLength);
    }
  }
  const int64_t piece = PieceBytes(copy, 0);
  if (copy.operands[0].stride < piece && piece * copy.repeat > kMaxOverlappingBytes) {
    return Refuse(why, "pieces that overlap in the destination must total at most {} bytes",
                  kMaxOverlappingBytes);
  }
  return true;
}

bool CheckAtomic(const Instruction& copy, std::string& why) {
  const Operand& destination = copy.operands[0];
  if (copy.op > static_cast<int>(Atomic::kMin)) {
    return Refuse(why, "atomic is {}; it must be none, add, max or min", copy.op);
  }
  if (destination.memory != Memory::GM) {
    return Refuse(why, "an atomic copy's destination must be in GM");
  }
  if (destination.type > DataType::kFloat) {
    return Refuse(why, "an atomic copy cannot have type {}", Name(destination.type));
  }
  if (copy.count % SizeOf(destination.type) != 0) {
    return Refuse(why, "bytes is {}; an atomic copy must move whole elements of {}", copy.count,
                  Name(destination.type));
  }
  return true;
}

bool CheckPadding(const Instruction& copy, std::string& why) {
  if (copy.mode > static_cast<int>(Padding::kFirstElement)) {
    return Refuse(why, "the padding mode is {}; it must be 0, 1 or 2", copy.mode);
  }
  if (copy.operands[0].memory == Memory::GM) {
    return Refuse(why, "a padded copy's destination must be in a local memory");
  }
  return true;
}

void CopyPadded(const Instruction& copy, std::byte* to, const std::byte* from) {
  const DataType type = copy.operands[0].type;
  uint64_t element = copy.scalar;
  if (static_cast<Padding>(copy.mode) == Padding::kFirstElement) {
    element = 0;
    std::memcpy(&element, from, std::min<int64_t>(SizeOf(type), copy.count));
  }
  const auto block = Broadcast(element, type);
  const auto fill = [&](int64_t begin, int64_t end) {
    const auto* pattern = reinterpret_cast<const std::byte*>(block.data());
    for (int64_t i = begin; i < end; ++i) to[i] = pattern[i % kBlockBytes];
  };
  std::memmove(to + copy.pad_before, from, copy.count);
  fill(0, copy.pad_before);
  fill(copy.pad_before + copy.count, PieceBytes(copy, 0));
}

void CopyAtomic(const Instruction& copy, std::byte* to, const std::byte* from) {
  constexpr Formula kByAtomic[] = {Formula::kSecond, Formula::kAdd, Formula::kMax, Formula::kMin};
  RunKernel(BestKernels().Find(kByAtomic[copy.op], copy.operands[0].type), to, to, from,
            kBlockBytes, copy.count);
}

}  // namespace

bool InspectCopy(const Instruction& instruction, Extents& extents, std::string& why) {
  if (instruction.count < 0 || instruction.count > kMaxLength) {
    return Refuse(why, "bytes is {}; it must be from 0 to {}", instruction.count, kMaxLength);
  }
  if (instruction.operands[0].memory == Memory::kNone ||
      instruction.operands[1].memory == Memory::kNone) {
    return Refuse(why, "a copy needs a destination and a source");
  }
  if (instruction.repeat > 1 && !CheckPieces(instruction, why)) return false;
  if (instruction.op != 0 && !CheckAtomic(instruction, why)) return false;
  if (instruction.mode != 0 && !CheckPadding(instruction, why)) return false;
  if (instruction.count == 0 || instruction.repeat == 0) return true;

  for (int i = 0; i < 2; ++i) {
    const Operand& operand = instruction.operands[i];
    const int64_t piece = PieceBytes(instruction, i);
    Extent& extent = extents[i];
    extent.begin = SafeOffset(operand);
    extent.end = extent.begin + operand.stride * (instruction.repeat - 1) + piece;
    extent.alignment = AlignmentOf(operand.memory);
    extent.sparse = instruction.repeat > 1 && operand.stride > piece;
  }
  extents[0].written = true;
  extents[0].read = instruction.op != 0;
  extents[1].read = true;
  return true;
}

void TraceCopy(const Instruction& instruction, int operand, std::vector<Range>& ranges) {
  if (operand > 1 || instruction.count == 0) return;
  const int64_t bytes = PieceBytes(instruction, operand);
  for (int64_t piece = 0; piece < instruction.repeat; ++piece) {
    const int64_t begin =
        instruction.operands[operand].offset + piece * instruction.operands[operand].stride;
    ranges.push_back({begin, begin + bytes});
  }
}

void ExecuteCopy(const Instruction& instruction, const Buffers& buffers) {
  if (instruction.count == 0) return;
  for (int64_t piece = 0; piece < instruction.repeat; ++piece) {
    std::byte* to = AddressOf(instruction, buffers, 0) + piece * instruction.operands[0].stride;
    const std::byte* from =
        AddressOf(instruction, buffers, 1) + piece * instruction.operands[1].stride;
    if (instruction.op != 0) {
      CopyAtomic(instruction, to, from);
    } else if (instruction.mode != 0) {
      CopyPadded(instruction, to, from);
    } else {
      std::memmove(to, from, instruction.count);
    }
  }
}

}  // namespace vnpu::compute
