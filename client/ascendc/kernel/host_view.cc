#include "client/ascendc/kernel/host_view.h"

#include <sys/mman.h>

#include <algorithm>

#include "vnpu/error.h"

namespace vnpu::ascendc {
namespace {

void ProtectHostVisible(int protection) {
  const AddressSpace& space = AddressSpace::Get();
  for (const auto& [start, allocation] : space.allocations()) {
    if (allocation.host_visible) space.Protect(allocation, protection);
  }
}

}  // namespace

void PeekPage(const Device& device, const Allocation& allocation, int64_t page_position,
              std::byte* page) {
  const int64_t from = std::max(page_position, allocation.start);
  const int64_t to = std::min(page_position + PageBytes(), allocation.end());
  device.Peek(allocation.bytes.Slice(from - allocation.start, to - allocation.start),
              {page + (from - page_position), static_cast<size_t>(to - from)});
}

HostView::HostView(const Device& device) : device_(device) { ProtectHostVisible(PROT_NONE); }

HostView::~HostView() {
  HideOffered();
  ProtectHostVisible(PROT_READ | PROT_WRITE);
}

bool HostView::ServeRead(const Allocation& allocation, int64_t position) {
  const std::scoped_lock lock(mutex_);
  if (all_withdrawn_ || withdrawn_.contains(allocation.bytes.allocation)) return false;
  offered_[allocation.bytes.allocation] = &allocation;
  const AddressSpace& space = AddressSpace::Get();
  if (allocation.host_visible) {
    space.Protect(allocation, PROT_READ);
    return true;
  }
  // The page is filled elsewhere and then moved in, so that no other core sees it half done.
  const int64_t bytes = PageBytes();
  const int64_t page_position = position / bytes * bytes;
  void* page = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (page != MAP_FAILED) {
    PeekPage(device_, allocation, page_position, static_cast<std::byte*>(page));
    mprotect(page, bytes, PROT_READ);
    page = mremap(page, bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED,
                  space.AddressOf({0, page_position}));
  }
  if (page == MAP_FAILED) throw ResourceExhausted("no memory left to map GM for a raw pointer");
  return true;
}

void HostView::Withdraw(uint32_t allocation) {
  const std::scoped_lock lock(mutex_);
  withdrawn_.insert(allocation);
  if (const auto offer = offered_.find(allocation); offer != offered_.end()) {
    AddressSpace::Get().Protect(*offer->second, PROT_NONE);
  }
}

void HostView::WithdrawAll() {
  if (all_withdrawn_) return;
  const std::scoped_lock lock(mutex_);
  HideOffered();
  all_withdrawn_ = true;
}

void HostView::HideOffered() {
  for (const auto& [number, allocation] : offered_) {
    AddressSpace::Get().Protect(*allocation, PROT_NONE);
  }
}

}  // namespace vnpu::ascendc
