#include "server/compute/copy.h"

#include <cstring>

#include "common/isa/chip.h"
#include "common/isa/names.h"
#include "common/isa/views.h"
#include "server/compute/kernels.h"
#include "server/compute/operands.h"

namespace vnpu::compute {
namespace {

constexpr int64_t kMaxCopyPieces = 65535;
// The destination's size bounds the work, unless pieces land on each other.
constexpr int64_t kMaxOverlappingBytes = int64_t{16} << 20;

int64_t PieceBytes(CopyView copy, int operand) {
  if (operand != 0 || copy.padding() == Padding::kNone) return copy.piece_bytes();
  return (copy.pad_before() + copy.piece_bytes() + copy.pad_after() + kBlockBytes - 1) &
         -kBlockBytes;
}

bool CheckPieces(CopyView copy, std::string& why) {
  if (copy.pieces() > kMaxCopyPieces) {
    return Refuse(why, "pieces is {}; it must be at most {}", copy.pieces(), kMaxCopyPieces);
  }
  for (const int operand : {0, 1}) {
    const int64_t stride = (operand == 0 ? copy.destination() : copy.source()).stride;
    if (stride < 0 || stride > kMaxLength) {
      return Refuse(why, "the {}'s stride is {}; it must be from 0 to {}",
                    operand == 0 ? "destination" : "source", stride, kMaxLength);
    }
  }
  const int64_t piece = PieceBytes(copy, 0);
  if (copy.destination().stride < piece && piece * copy.pieces() > kMaxOverlappingBytes) {
    return Refuse(why, "pieces that overlap in the destination must total at most {} bytes",
                  kMaxOverlappingBytes);
  }
  return true;
}

bool CheckAtomic(CopyView copy, std::string& why) {
  const Operand& destination = copy.destination();
  if (copy.atomic() > Atomic::kMin) {
    return Refuse(why, "atomic is {}; it must be none, add, max or min",
                  static_cast<int>(copy.atomic()));
  }
  if (destination.memory != Memory::GM) {
    return Refuse(why, "an atomic copy's destination must be in GM");
  }
  if (destination.type > DataType::kFloat) {
    return Refuse(why, "an atomic copy cannot have type {}", Name(destination.type));
  }
  if (copy.piece_bytes() % SizeOf(destination.type) != 0) {
    return Refuse(why, "bytes is {}; an atomic copy must move whole elements of {}",
                  copy.piece_bytes(), Name(destination.type));
  }
  return true;
}

bool CheckPadding(CopyView copy, std::string& why) {
  if (copy.padding() > Padding::kFirstElement) {
    return Refuse(why, "the padding mode is {}; it must be 0, 1 or 2",
                  static_cast<int>(copy.padding()));
  }
  if (copy.destination().memory == Memory::GM) {
    return Refuse(why, "a padded copy's destination must be in a local memory");
  }
  return true;
}

void CopyPadded(CopyView copy, std::byte* to, const std::byte* from) {
  const DataType type = copy.destination().type;
  uint64_t element = copy.pad_bits();
  if (copy.padding() == Padding::kFirstElement) {
    element = 0;
    std::memcpy(&element, from, std::min<int64_t>(SizeOf(type), copy.piece_bytes()));
  }
  const auto block = Broadcast(element, type);
  const auto fill = [&](int64_t begin, int64_t end) {
    const auto* pattern = reinterpret_cast<const std::byte*>(block.data());
    for (int64_t i = begin; i < end; ++i) to[i] = pattern[i % kBlockBytes];
  };
  std::memmove(to + copy.pad_before(), from, copy.piece_bytes());
  fill(0, copy.pad_before());
  fill(copy.pad_before() + copy.piece_bytes(), PieceBytes(copy, 0));
}

}  // namespace

void CombineAtomically(Atomic atomic, DataType type, std::byte* to, const std::byte* from,
                       int64_t bytes) {
  constexpr Formula kByAtomic[] = {Formula::kSecond, Formula::kAdd, Formula::kMax, Formula::kMin};
  RunKernel(BestKernels().Find(kByAtomic[static_cast<int>(atomic)], type), to, to, from,
            /*b_repeats=*/false, bytes);
}

bool InspectCopy(const Instruction& instruction, Extents& extents, std::string& why) {
  const CopyView copy(instruction);
  if (copy.piece_bytes() < 0 || copy.piece_bytes() > kMaxLength) {
    return Refuse(why, "bytes is {}; it must be from 0 to {}", copy.piece_bytes(), kMaxLength);
  }
  if (copy.destination().memory == Memory::kNone || copy.source().memory == Memory::kNone) {
    return Refuse(why, "a copy needs a destination and a source");
  }
  if (copy.pieces() > 1 && !CheckPieces(copy, why)) return false;
  if (copy.atomic() != Atomic::kNone && !CheckAtomic(copy, why)) return false;
  if (copy.padding() != Padding::kNone && !CheckPadding(copy, why)) return false;
  if (copy.piece_bytes() == 0 || copy.pieces() == 0) return true;

  for (int i = 0; i < 2; ++i) {
    const Operand& operand = instruction.operands[i];
    const int64_t piece = PieceBytes(copy, i);
    Extent& extent = extents[i];
    extent.begin = SafeOffset(operand);
    extent.end = extent.begin + operand.stride * (copy.pieces() - 1) + piece;
    extent.alignment = AlignmentOf(operand.memory);
    extent.sparse = copy.pieces() > 1 && operand.stride > piece;
  }
  extents[0].written = true;
  extents[0].read = extents[0].atomic = copy.atomic() != Atomic::kNone;
  extents[1].read = true;
  return true;
}

void TraceCopy(const Instruction& instruction, int operand, std::vector<Range>& ranges) {
  const CopyView copy(instruction);
  if (operand > 1 || copy.piece_bytes() == 0) return;
  const Operand& side = instruction.operands[operand];
  AppendRanges({PieceBytes(copy, operand), {copy.pieces(), side.stride}}, side.offset, ranges);
}

void ExecuteCopy(const Instruction& instruction, const Buffers& buffers) {
  const CopyView copy(instruction);
  if (copy.piece_bytes() == 0) return;
  for (int64_t piece = 0; piece < copy.pieces(); ++piece) {
    std::byte* to = AddressOf(instruction, buffers, 0) + piece * copy.destination().stride;
    const std::byte* from = AddressOf(instruction, buffers, 1) + piece * copy.source().stride;
    PrefetchAfter(from, copy.piece_bytes(), copy.source().stride, copy.pieces() - piece);
    if (copy.atomic() != Atomic::kNone) {
      CombineAtomically(copy.atomic(), copy.destination().type, to, from, copy.piece_bytes());
    } else if (copy.padding() != Padding::kNone) {
      CopyPadded(copy, to, from);
    } else {
      std::memmove(to, from, copy.piece_bytes());
    }
  }
}

}  // namespace vnpu::compute
