// Turns a kernel's accesses through raw pointers into scalar instructions.
#pragma once

#include <cstddef>
#include <cstdint>

#include "client/ascendc/kernel/kernel_core.h"
#include "vnpu/ascendc/raw_access.h"

namespace vnpu::ascendc {

inline bool IsWatched(const volatile void* address) {
  const auto number = reinterpret_cast<uintptr_t>(address);
  return number - vnpu_watched.gm_begin < vnpu_watched.gm_bytes ||
         number < vnpu_watched.local_bytes;
}

// The core that must check an access to `address`. Null if the access is an ordinary one.
KernelCore* CoreThatChecks(const volatile void* address);

// Bytes of GM or UB, and where the kernel asked for them.
class RawRange {
 public:
  // Stops the launch if the core cannot reach them.
  RawRange(KernelCore& core, const volatile void* address, size_t bytes, AccessOp op,
           size_t local_alignment = 0);

  void Read(std::byte* to) const;
  void Write(const std::byte* from) const;
  void Fill(uint8_t value) const;

 private:
  // Calls `action` with an instruction and an offset, for each piece of up to 8 bytes.
  template <typename Action>
  void ForEachPiece(AccessOp op, Action action) const;

  KernelCore* core_;
  const CallPath* path_;
  Operand start_;
  size_t bytes_;
  size_t least_piece_ = 1;
};

}  // namespace vnpu::ascendc
