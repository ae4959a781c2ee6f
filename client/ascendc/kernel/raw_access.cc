#include "client/ascendc/kernel/raw_access.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

#include "client/ascendc/kernel/dry_run.h"
#include "client/ascendc/support/address_space.h"

namespace vnpu::ascendc {
namespace {

constexpr size_t kLargestPiece = 8;

const char* VerbFor(AccessOp op) { return op == AccessOp::kWrite ? "writes" : "reads"; }

Operand InGm(KernelCore& core, int64_t position, size_t bytes, AccessOp op) {
  const Allocation* allocation = AddressSpace::Get().Near(position);
  if (allocation == nullptr) {
    core.Fault(FindingKind::kOutOfBounds,
               fmt::format("a raw pointer {} GM that is not allocated, or was freed", VerbFor(op)));
  }
  const int64_t offset = position - allocation->start;
  const int64_t size = allocation->bytes.size;
  if (offset < 0 || offset > size || bytes > static_cast<size_t>(size - offset)) {
    core.Fault(FindingKind::kOutOfBounds,
               fmt::format("a raw pointer {} byte {} of a GM allocation of {} bytes", VerbFor(op),
                           offset < 0 ? offset : std::max(offset, size), size));
  }
  return {.offset = offset, .allocation = allocation->bytes.allocation, .memory = Memory::GM};
}

Operand InUb(KernelCore& core, uintptr_t address, size_t bytes, AccessOp op, bool allowed) {
  if (!allowed) {
    core.Fault(FindingKind::kIllegalInstruction,
               fmt::format("a raw pointer {} address {}, so it is null or points into a local "
                           "memory; only a __ubuf__ pointer compiled with clang may do that",
                           VerbFor(op), address));
  }
  if (core.is_cube()) {
    core.Fault(FindingKind::kIllegalInstruction,
               fmt::format("a raw pointer {} address {} of a local memory, but a cube core has no "
                           "UB, and only copies and matrix instructions reach its L1 and L0",
                           VerbFor(op), address));
  }
  const auto size = static_cast<size_t>(core.BytesOf(Memory::UB));
  if (address > size || bytes > size - address) {
    core.Fault(FindingKind::kOutOfBounds,
               fmt::format("a raw pointer {} byte {} of UB, which has {} bytes", VerbFor(op),
                           std::max<size_t>(address, size), size));
  }
  return {.offset = static_cast<int64_t>(address), .memory = Memory::UB};
}

// A stopped core leaves by a jump, so a buffer on its stack would never be freed.
struct Staging {
  std::vector<std::byte> buffers[2];
};

// The bytes at `address`, fetched into one of the core's buffers if they are the device's.
const std::byte* Fetch(const void* address, size_t bytes, size_t local_alignment, int buffer) {
  KernelCore* core = CoreThatChecks(address);
  if (core == nullptr) return static_cast<const std::byte*>(address);
  const RawRange range(*core, address, bytes, AccessOp::kRead, local_alignment);
  std::vector<std::byte>& fetched = core->State<Staging>().buffers[buffer];
  fetched.resize(bytes);
  range.Read(fetched.data());
  return fetched.data();
}

}  // namespace

KernelCore* CoreThatChecks(const volatile void* address) {
  if (!IsWatched(address)) return nullptr;
  if (KernelCore::CurrentOrNull() != nullptr) return &KernelCore::Current();
  LeaveDryRun();
  return nullptr;
}

RawRange::RawRange(KernelCore& core, const volatile void* address, size_t bytes, AccessOp op,
                   size_t local_alignment)
    : core_(&core), bytes_(bytes) {
  core.LeaveIfAskedTo();  // The host may have gone on, and be changing the address space.
  if (const std::optional<int64_t> position = AddressSpace::Get().PositionOf(address)) {
    start_ = InGm(core, *position, bytes, op);
  } else {
    start_ = InUb(core, reinterpret_cast<uintptr_t>(address), bytes, op, local_alignment != 0);
    least_piece_ = local_alignment;  // For the server to report a pointer that is misaligned.
  }
  path_ = &core.CurrentPath();
}

template <typename Action>
void RawRange::ForEachPiece(AccessOp op, Action action) const {
  constexpr DataType kTypes[] = {DataType::kUint8, DataType::kUint16, DataType::kUint32,
                                 DataType::kUint64};
  Instruction access = Instruction::Of(Kind::kScalar, op);
  Operand& piece = access.operands[0] = start_;
  for (size_t done = 0; done < bytes_;) {
    const size_t aligned = size_t{1} << std::countr_zero(piece.offset | kLargestPiece);
    const size_t size =
        std::min({std::max(aligned, least_piece_), std::bit_floor(bytes_ - done), kLargestPiece});
    piece.type = kTypes[std::countr_zero(size)];
    action(access, done, size);
    piece.offset += static_cast<int64_t>(size);
    done += size;
  }
}

void RawRange::Read(std::byte* to) const {
  ForEachPiece(AccessOp::kRead, [&](const Instruction& read, size_t offset, size_t size) {
    const uint64_t bits = core_->EvaluateAt(read, *path_);
    std::memcpy(to + offset, &bits, size);
  });
}

void RawRange::Write(const std::byte* from) const {
  ForEachPiece(AccessOp::kWrite, [&](Instruction& write, size_t offset, size_t size) {
    write.scalar = 0;
    std::memcpy(&write.scalar, from + offset, size);
    core_->PostAt(write, *path_);
  });
}

void RawRange::Fill(uint8_t value) const {
  ForEachPiece(AccessOp::kWrite, [&](Instruction& write, size_t /*offset*/, size_t size) {
    write.scalar = 0;
    std::memset(&write.scalar, value, size);
    core_->PostAt(write, *path_);
  });
}

}  // namespace vnpu::ascendc

using namespace vnpu::ascendc;
using vnpu::AccessOp;

void vnpu_raw_copy(void* to, const void* from, size_t bytes, size_t local_alignment) {
  if (bytes == 0) return;
  const std::byte* source = Fetch(from, bytes, local_alignment, 0);
  if (KernelCore* core = CoreThatChecks(to)) {
    RawRange(*core, to, bytes, AccessOp::kWrite, local_alignment).Write(source);
  } else {
    std::memmove(to, source, bytes);
  }
}

void vnpu_raw_fill(void* to, int value, size_t bytes, size_t local_alignment) {
  if (bytes == 0) return;
  if (KernelCore* core = CoreThatChecks(to)) {
    RawRange(*core, to, bytes, AccessOp::kWrite, local_alignment).Fill(value);
  } else {
    std::memset(to, value, bytes);
  }
}

int vnpu_raw_compare(const void* a, const void* b, size_t bytes, size_t local_alignment) {
  if (bytes == 0) return 0;
  const std::byte* first = Fetch(a, bytes, local_alignment, 0);
  return std::memcmp(first, Fetch(b, bytes, local_alignment, 1), bytes);
}

void* vnpu_memmove(void* to, const void* from, size_t bytes) noexcept {
  if (!IsWatched(to) && !IsWatched(from)) return std::memmove(to, from, bytes);
  vnpu_raw_copy(to, from, bytes, 0);
  return to;
}

void* vnpu_memcpy(void* to, const void* from, size_t bytes) noexcept {
  return vnpu_memmove(to, from, bytes);
}

void* vnpu_memset(void* to, int value, size_t bytes) noexcept {
  vnpu_raw_fill(to, value, bytes, 0);
  return to;
}

int vnpu_memcmp(const void* a, const void* b, size_t bytes) noexcept {
  return vnpu_raw_compare(a, b, bytes, 0);
}
