#include "client/ascendc/host/address_space.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <iterator>

#include "vnpu/error.h"

namespace vnpu::ascendc {
namespace {

constexpr int kViews = 256;
constexpr int64_t kLargestView = int64_t{1} << 36;
constexpr int64_t kSmallestView = int64_t{1} << 22;
// All ranks ask for the same place, so that an address stored in GM means the same to each.
constexpr uintptr_t kPreferredBase = uintptr_t{1} << 45;
// Empty space on each side of an allocation, in which a stray pointer still belongs to it.
constexpr int64_t kMargin = 256 << 10;
constexpr int64_t kAlignment = 512;

int64_t RoundUp(int64_t value, int64_t unit) { return (value + unit - 1) / unit * unit; }
int64_t FirstPage(const Allocation& allocation) {
  return allocation.start / PageBytes() * PageBytes();
}
int64_t MappedBytes(const Allocation& allocation) {
  return RoundUp(allocation.end(), PageBytes()) - FirstPage(allocation);
}

}  // namespace

int64_t PageBytes() {
  static const int64_t kBytes = sysconf(_SC_PAGESIZE);
  return kBytes;
}

void Unmap(std::byte* first_page, int64_t bytes) {
  mprotect(first_page, bytes, PROT_NONE);
  madvise(first_page, bytes, MADV_DONTNEED);
}

AddressSpace& AddressSpace::Get() {
  static AddressSpace& space = *new AddressSpace;
  return space;
}

AddressSpace::AddressSpace() : view_bytes_(kLargestView) {
  for (; view_bytes_ >= kSmallestView; view_bytes_ /= 2) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    void* base = mmap(reinterpret_cast<void*>(kPreferredBase), kViews * view_bytes_, PROT_NONE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (base == MAP_FAILED) continue;
    base_ = static_cast<std::byte*>(base);
    break;
  }
  if (base_ == nullptr) view_bytes_ = 0;
  for (int view = kViews - 1; view > 0; --view) free_views_.push_back(view);
}

std::optional<int64_t> AddressSpace::FindRoom(int64_t from, int64_t bytes) const {
  for (auto next = allocations_.lower_bound(from); next != allocations_.end(); ++next) {
    if (from + bytes + kMargin <= FirstPage(next->second)) break;
    from = RoundUp(next->second.end(), PageBytes()) + kMargin;
  }
  return from + bytes <= view_bytes_ ? std::optional(from) : std::nullopt;
}

const Allocation& AddressSpace::Add(const Tensor& bytes, bool host_visible) {
  // Addresses are reused as late as possible, so that a freed one stays invalid.
  const int64_t span = RoundUp(bytes.size, PageBytes()) + 2 * kMargin;
  std::optional<int64_t> room = FindRoom(next_, span);
  if (!room) room = FindRoom(0, span);
  if (!room) {
    throw ResourceExhausted(
        fmt::format("this process has no addresses left for {} more bytes of GM", bytes.size));
  }
  next_ = *room + span;
  // It ends as near to the end of a page as it can, where a raw access past it is caught.
  const int64_t start = next_ - kMargin - RoundUp(bytes.size, kAlignment);
  const Allocation& allocation = allocations_[start] = {bytes, start, host_visible};
  if (host_visible) Protect(allocation, PROT_READ | PROT_WRITE);
  return allocation;
}

void AddressSpace::Remove(const Allocation& allocation) {
  Unmap(base_ + FirstPage(allocation), MappedBytes(allocation));
  allocations_.erase(int64_t{allocation.start});
}

std::optional<AddressSpace::Place> AddressSpace::Locate(const volatile void* address) const {
  const uintptr_t offset =
      reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(base_);
  if (offset >= static_cast<uintptr_t>(kViews * view_bytes_)) return std::nullopt;
  return Place{static_cast<int>(offset >> __builtin_ctzll(view_bytes_)),
               static_cast<int64_t>(offset) & (view_bytes_ - 1)};
}

const Allocation* AddressSpace::Near(int64_t position) const {
  const auto after = allocations_.upper_bound(position + kMargin);
  if (after == allocations_.begin()) return nullptr;
  const Allocation& allocation = std::prev(after)->second;
  return position < allocation.end() + kMargin ? &allocation : nullptr;
}

void AddressSpace::Protect(const Allocation& allocation, int protection) const {
  mprotect(base_ + FirstPage(allocation), MappedBytes(allocation), protection);
}

int AddressSpace::BorrowView() {
  const std::scoped_lock lock(views_mutex_);
  if (free_views_.empty()) return 0;
  const int view = free_views_.back();
  free_views_.pop_back();
  return view;
}

void AddressSpace::ReturnView(int view) {
  const std::scoped_lock lock(views_mutex_);
  if (view != 0) free_views_.push_back(view);
}

}  // namespace vnpu::ascendc
