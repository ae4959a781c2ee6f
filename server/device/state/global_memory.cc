#include "server/device/state/global_memory.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

#include "vnpu/error.h"

namespace vnpu::device {
namespace {

#if defined(__SANITIZE_ADDRESS__) || defined(FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
// The sanitizer guards only what comes from the heap.
constexpr size_t kMappedBytes = size_t{2} << 20;
#else
// From this size on, pages are cleared only once they are touched. Most of a UB never is.
constexpr size_t kMappedBytes = size_t{128} << 10;
#endif
constexpr size_t kHugePageBytes = size_t{2} << 20;
// Beside its bytes, an allocation has a name and an empty shadow.
constexpr int64_t kAllocationOverheadBytes = 1024;
constexpr int64_t kInitialisedRangeBytes = 64;

std::byte* AllocateZeroed(size_t size, Storage::Use use) {
  if (size < kMappedBytes) return static_cast<std::byte*>(std::calloc(size + 1, 1));
  void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) return nullptr;
  if (size < kHugePageBytes || use == Storage::Use::kSparse) return static_cast<std::byte*>(pages);
  // Both are only hints. Faulting the pages in now keeps that cost out of the launch.
  madvise(pages, size, MADV_HUGEPAGE);
  madvise(pages, size, MADV_POPULATE_WRITE);
  return static_cast<std::byte*>(pages);
}

}  // namespace

Storage::Storage(std::string region_name, Memory region_memory, uint32_t id, int64_t size, Use use)
    : Region{.name = std::move(region_name), .memory = region_memory, .allocation = id} {
  std::byte* data = AllocateZeroed(size, use);
  if (data == nullptr) {
    throw ResourceExhausted(fmt::format("the server's machine has no {} bytes free", size));
  }
  bytes = {data, static_cast<size_t>(size)};
}

Storage::~Storage() {
  if (bytes.size() < kMappedBytes) {
    std::free(bytes.data());
  } else {
    munmap(bytes.data(), bytes.size());
  }
}

void Storage::Poison() {
  initialised.ForEachGap({0, size()}, [&](check::Range gap) {
    std::ranges::fill(bytes.subspan(gap.begin, gap.size()), std::byte{0xff});
  });
}

void GlobalMemory::Grow(int64_t size) {
  if (size > limits_.device_gm_bytes - bytes_) {
    throw ResourceExhausted(fmt::format(
        "{} more bytes would pass the device's limit of {} bytes of GM (--max-device-gm)", size,
        limits_.device_gm_bytes));
  }
  bytes_ += size;
  if (server_bytes_.fetch_add(size) + size > limits_.total_gm_bytes) {
    Shrink(size);
    throw ResourceExhausted(fmt::format(
        "{} more bytes would pass the server's limit of {} bytes of GM (--max-total-gm)", size,
        limits_.total_gm_bytes));
  }
  if (!reservation_.TrySet(Footprint() + kAllocationOverheadBytes)) {
    Shrink(size);
    throw ResourceExhausted(
        fmt::format("{} more bytes of GM do not fit in {}", size, reservation_.DescribeBudget()));
  }
}

void GlobalMemory::Shrink(int64_t size) {
  bytes_ -= size;
  server_bytes_ -= size;
  reservation_.Set(Footprint());
}

Storage& GlobalMemory::Allocate(int64_t size, const std::string& name, bool initialised) {
  if (size < 0) throw InvalidArgument(fmt::format("size is {}; it must be 0 or more", size));
  if (ids_by_name_.contains(name)) {
    throw AlreadyExists(fmt::format("an allocation named '{}' exists already", name));
  }
  if (std::ssize(allocations_) >= limits_.allocations) {
    throw ResourceExhausted(fmt::format(
        "the device has {} allocations, its limit (--max-allocations)", limits_.allocations));
  }
  const uint32_t id = last_id_ + 1;
  Grow(size);
  try {
    allocations_.emplace(
        id, std::make_unique<Storage>(name.empty() ? fmt::format("gm#{}", id) : name, Memory::GM,
                                      id, size));
  } catch (...) {
    Shrink(size);
    throw;
  }
  last_id_ = id;
  if (!name.empty()) ids_by_name_.emplace(name, id);
  Storage& allocation = Get(id);
  if (initialised) allocation.initialised.Add({0, size});
  return allocation;
}

bool GlobalMemory::IsNamed(const Storage& allocation) const {
  const auto named = ids_by_name_.find(allocation.name);
  return named != ids_by_name_.end() && named->second == allocation.allocation;
}

void GlobalMemory::Free(uint32_t id) {
  const Storage& allocation = Get(id);
  const int64_t size = allocation.size();
  if (IsNamed(allocation)) ids_by_name_.erase(allocation.name);
  allocations_.erase(id);
  if (allocations_.empty()) initialised_ranges_ = 0;
  Shrink(size);
}

void GlobalMemory::FreeAll() {
  server_bytes_ -= bytes_;
  bytes_ = initialised_ranges_ = 0;
  ids_by_name_.clear();
  allocations_.clear();
  reservation_.Set(0);
}

void GlobalMemory::StandInFor(const GlobalMemory& other) {
  Grow(other.bytes_);
  last_id_ = other.last_id_;
}

Storage& GlobalMemory::AddBlank(const Storage& original, Storage::Use use) {
  auto blank = std::make_unique<Storage>(original.name, Memory::GM, original.allocation,
                                         original.size(), use);
  blank->initialised = original.initialised;
  return *allocations_.emplace(original.allocation, std::move(blank)).first->second;
}

Storage& GlobalMemory::Get(uint32_t id) const {
  Storage* allocation = Find(id);
  if (allocation == nullptr) throw NotFound(fmt::format("there is no allocation {}", id));
  return *allocation;
}

Storage& GlobalMemory::Get(const std::string& name) const {
  const auto named = ids_by_name_.find(name);
  if (named == ids_by_name_.end()) throw NotFound(fmt::format("no allocation is named '{}'", name));
  return Get(named->second);
}

void GlobalMemory::EndLaunch() {
  watcher_.reset();
  initialised_ranges_ = 0;
  for (const auto& entry : allocations_) {
    Storage& allocation = *entry.second;
    allocation.shadow.ForEach({0, allocation.size()},
                              [&](check::Range part, const check::Shadow::History& history) {
                                if (history.written()) allocation.initialised.Add(part);
                              });
    allocation.shadow.Clear();
    initialised_ranges_ += allocation.initialised.size();
  }
  reservation_.Set(Footprint());
}

int64_t GlobalMemory::Footprint() const {
  return bytes_ + std::ssize(allocations_) * kAllocationOverheadBytes +
         initialised_ranges_ * kInitialisedRangeBytes;
}

}  // namespace vnpu::device
