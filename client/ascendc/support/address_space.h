// Gives GM addresses in this process, so that device pointers are plain pointers.
// Nothing there is accessible, but for GmAlloc memory between launches.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>

#include "vnpu/tensor.h"

namespace vnpu::ascendc {

int64_t PageBytes();

// A pointer into a local memory is an offset, which is less than this. No process has memory there.
constexpr uintptr_t kLocalAddresses = 1 << 20;

// The start of a kernel's workspace, which the vendor's libraries keep for themselves.
constexpr int64_t kSystemWorkspaceBytes = 16 << 20;

struct Allocation {
  Tensor bytes;
  int64_t start;      // Its position in the address space.
  int64_t margin;     // Empty space on each side, in which a stray pointer still belongs to it.
  bool host_visible;  // From GmAlloc: the host may touch it between launches.

  int64_t end() const { return start + bytes.size; }
};

// Changes only between launches, so cores read it without a lock.
class AddressSpace {
 public:
  // The process's one, which lasts until its very end.
  static AddressSpace& Get();

  // Throws ResourceExhausted if there is no room.
  const Allocation& Add(const Tensor& bytes, bool host_visible);
  void Remove(const Allocation& allocation);
  // Keeps the address of the allocation at `start`, for other bytes of the same size.
  void Rebind(int64_t start, const Tensor& bytes) { allocations_.at(start).bytes = bytes; }
  void Clear();
  const std::map<int64_t, Allocation>& allocations() const { return allocations_; }

  // Nothing unless it is a device address.
  std::optional<int64_t> PositionOf(const volatile void* address) const {
    const uintptr_t offset =
        reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(base_);
    return offset < static_cast<uintptr_t>(bytes_) ? std::optional<int64_t>(offset) : std::nullopt;
  }
  std::byte* AddressOf(int64_t position) const { return base_ + position; }
  // The allocation at a position, or the one in whose margin it is; else null.
  const Allocation* Near(int64_t position) const;

  // From one call to the other no address is accessible, and instrumented code calls the runtime.
  void BeginLaunch() const;
  void EndLaunch() const;

 private:
  AddressSpace();

  // Whole pages with a margin on each side.
  struct Room {
    int64_t position;
    int64_t margin;
  };

  std::optional<Room> FindRoom(int64_t bytes) const;
  // The first place in [from, to) for `bytes`, outside the margins of others, each taken to be at
  // most `widest`.
  std::optional<int64_t> FindGap(int64_t from, int64_t to, int64_t bytes, int64_t widest) const;

  std::byte* base_ = nullptr;
  int64_t bytes_;
  int64_t next_ = 0;
  std::map<int64_t, Allocation> allocations_;  // By start.
};

}  // namespace vnpu::ascendc
