#include "client/ascendc/support/address_space.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <iterator>

#include "vnpu/ascendc/raw_access.h"
#include "vnpu/error.h"

vnpu_address_ranges vnpu_watched = {};

namespace vnpu::ascendc {
namespace {

constexpr int64_t kMostBytes = int64_t{1} << 40;
// Under `ulimit -v`, GM takes this part of the addresses at most.
constexpr int kShareOfLimit = 8;
// All ranks ask for the same place, so that an address stored in GM means the same to each.
constexpr uintptr_t kPreferredBase = uintptr_t{1} << 45;
// A wrong stride or element size misses by a multiple of the allocation's size.
constexpr int64_t kMarginInSizes = 16;
constexpr int64_t kLeastMargin = 256 << 10;
constexpr int64_t kAlignment = 512;

int64_t RoundUp(int64_t value, int64_t unit) { return (value + unit - 1) / unit * unit; }
int64_t FirstPage(const Allocation& allocation) {
  return allocation.start / PageBytes() * PageBytes();
}
int64_t MappedBytes(const Allocation& allocation) {
  return RoundUp(allocation.end(), PageBytes()) - FirstPage(allocation);
}
void Protect(std::byte* base, const Allocation& allocation, int protection) {
  mprotect(base + FirstPage(allocation), MappedBytes(allocation), protection);
}

}  // namespace

int64_t PageBytes() {
  static const int64_t kBytes = sysconf(_SC_PAGESIZE);
  return kBytes;
}

AddressSpace& AddressSpace::Get() {
  static AddressSpace& space = *new AddressSpace;
  return space;
}

AddressSpace::AddressSpace() {
  rlimit limit = {};
  getrlimit(RLIMIT_AS, &limit);
  bytes_ = static_cast<int64_t>(
      std::bit_floor(std::min<rlim_t>(kMostBytes, limit.rlim_cur / kShareOfLimit)));
  // Some kernels give a process only 39 bits of addresses.
  for (; bytes_ > 0; bytes_ /= 2) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    void* base = mmap(reinterpret_cast<void*>(kPreferredBase), bytes_, PROT_NONE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (base == MAP_FAILED) continue;
    base_ = static_cast<std::byte*>(base);
    break;
  }
}

std::optional<int64_t> AddressSpace::FindGap(int64_t from, int64_t to, int64_t bytes,
                                             int64_t widest) const {
  auto next = allocations_.lower_bound(from);
  if (next != allocations_.begin()) --next;
  for (; next != allocations_.end() && from + bytes <= to; ++next) {
    const Allocation& other = next->second;
    const int64_t margin = std::min(other.margin, widest);
    if (from + bytes + margin <= FirstPage(other)) break;
    from = std::max(from, RoundUp(other.end(), PageBytes()) + margin);
  }
  return from + bytes <= to ? std::optional(from) : std::nullopt;
}

// Addresses are reused as late as possible, so that a freed one stays invalid. Wide margins keep to
// the lower half, or they could leave no gap for a large allocation.
std::optional<AddressSpace::Room> AddressSpace::FindRoom(int64_t bytes) const {
  const int64_t half = bytes_ / 2;
  for (int64_t sizes = kMarginInSizes; sizes > 0; sizes /= 2) {
    const int64_t margin = std::max(sizes * bytes, kLeastMargin);
    for (const int64_t from : {next_, int64_t{0}}) {
      if (const auto gap = FindGap(from, half, bytes + 2 * margin, half)) return Room{*gap, margin};
    }
  }
  for (const int64_t from : {std::max(next_, half), half, int64_t{0}}) {
    if (const auto gap = FindGap(from, bytes_, bytes + 2 * kLeastMargin, kLeastMargin)) {
      return Room{*gap, kLeastMargin};
    }
  }
  return std::nullopt;
}

const Allocation& AddressSpace::Add(const Tensor& bytes, bool host_visible) {
  const int64_t mapped = RoundUp(bytes.size, PageBytes());
  const std::optional<Room> room = FindRoom(mapped);
  if (!room) {
    throw ResourceExhausted(
        fmt::format("this process has no addresses left for {} more bytes of GM", bytes.size));
  }
  next_ = room->position + mapped + 2 * room->margin;
  // It ends as near to the end of a page as it can, where the host's access past it is caught.
  const int64_t start = next_ - room->margin - RoundUp(bytes.size, kAlignment);
  const Allocation& allocation = allocations_[start] = {bytes, start, room->margin, host_visible};
  if (host_visible) Protect(base_, allocation, PROT_READ | PROT_WRITE);
  return allocation;
}

void AddressSpace::Remove(const Allocation& allocation) {
  Protect(base_, allocation, PROT_NONE);
  madvise(base_ + FirstPage(allocation), MappedBytes(allocation), MADV_DONTNEED);
  allocations_.erase(int64_t{allocation.start});
}

void AddressSpace::Clear() {
  while (!allocations_.empty()) Remove(allocations_.begin()->second);
}

const Allocation* AddressSpace::Near(int64_t position) const {
  const auto after = allocations_.upper_bound(position);
  const Allocation* below = after != allocations_.begin() ? &std::prev(after)->second : nullptr;
  const Allocation* above = after != allocations_.end() ? &after->second : nullptr;
  if (below != nullptr && position >= below->end() + below->margin) below = nullptr;
  if (above != nullptr && position < above->start - above->margin) above = nullptr;
  if (below == nullptr || above == nullptr) return below != nullptr ? below : above;
  // Margins overlap where room was short.
  return position - below->end() < above->start - position ? below : above;
}

void AddressSpace::BeginLaunch() const {
  mprotect(base_, bytes_, PROT_NONE);
  vnpu_watched = {reinterpret_cast<uintptr_t>(base_), static_cast<uintptr_t>(bytes_),
                  kLocalAddresses};
}

void AddressSpace::EndLaunch() const {
  vnpu_watched = {};
  mprotect(base_, bytes_, PROT_NONE);  // The launch may have opened pages.
  for (const auto& [start, allocation] : allocations_) {
    if (allocation.host_visible) Protect(base_, allocation, PROT_READ | PROT_WRITE);
  }
}

}  // namespace vnpu::ascendc
