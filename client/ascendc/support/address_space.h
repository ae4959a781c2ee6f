// Gives GM addresses in this process, so that device pointers are plain pointers.
//
// The same layout repeats in many views. View 0 is the host's; a running core borrows another, in
// which it can have its own copy of a page. Nothing is accessible until someone maps it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "vnpu/tensor.h"

namespace vnpu::ascendc {

int64_t PageBytes();

struct Allocation {
  Tensor bytes;
  int64_t start;      // Its place in each view.
  int64_t margin;     // Empty space on each side, in which a stray pointer still belongs to it.
  bool host_visible;  // From GmAlloc: the host's view holds its contents between launches.

  int64_t end() const { return start + bytes.size; }
};

// Changes only between launches, so cores read it without a lock.
class AddressSpace {
 public:
  struct Place {
    int view;
    int64_t position;
  };

  // The process's one, which lasts until its very end.
  static AddressSpace& Get();

  // Throws ResourceExhausted if there is no room.
  const Allocation& Add(const Tensor& bytes, bool host_visible);
  void Remove(const Allocation& allocation);
  void Clear();
  const std::map<int64_t, Allocation>& allocations() const { return allocations_; }

  // Nothing unless it is a device address.
  std::optional<Place> Locate(const volatile void* address) const;
  std::byte* AddressOf(const Place& place) const {
    return base_ + place.view * view_bytes_ + place.position;
  }
  // The allocation at a position, or the one in whose margin it is; else null.
  const Allocation* Near(int64_t position) const;
  // Sets the protection of an allocation's pages in the host's view.
  void Protect(const Allocation& allocation, int protection) const;

  // Gives the host's view if all others are out.
  int BorrowView();
  void ReturnView(int view);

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
  int64_t view_bytes_;
  int64_t next_ = 0;
  std::map<int64_t, Allocation> allocations_;  // By start.
  std::mutex views_mutex_;
  std::vector<int> free_views_;
};

// Makes pages inaccessible and forgets their contents.
void Unmap(std::byte* first_page, int64_t bytes);

}  // namespace vnpu::ascendc
