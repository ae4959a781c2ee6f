#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <utility>

#include "server/check/memory_checker.h"
#include "server/device/state/limits.h"

namespace vnpu::device {

// A region that owns its bytes, which start as zeros.
class Storage : public check::Region {
 public:
  // Whether most of its pages will be touched.
  enum class Use : uint8_t { kDense, kSparse };

  // Throws ResourceExhausted if the system has no memory for it.
  Storage(std::string region_name, Memory region_memory, uint32_t id, int64_t size,
          Use use = Use::kDense);
  ~Storage();

  int64_t size() const { return static_cast<int64_t>(bytes.size()); }
  // Fills what nothing has written with a pattern that is a NaN in every floating type.
  void Poison();
};

// Is told of the bytes of GM that an instruction or the host is about to read or change.
class GmWatcher {
 public:
  virtual ~GmWatcher() = default;

  // `range` may be empty, if only the allocation is needed.
  virtual void WillUse(const Storage& allocation, check::Range range) = 0;
};

// A device's GM: allocations, each with an id that is never used again.
class GlobalMemory {
 public:
  // `server_bytes` counts the GM of all devices.
  GlobalMemory(const Limits& limits, std::atomic<int64_t>& server_bytes)
      : limits_(limits), server_bytes_(server_bytes), reservation_(limits.memory) {}
  GlobalMemory(const GlobalMemory&) = delete;
  GlobalMemory& operator=(const GlobalMemory&) = delete;
  ~GlobalMemory() { FreeAll(); }

  Storage& Allocate(int64_t size, const std::string& name, bool initialised);
  void Free(uint32_t id);
  void FreeAll();

  // Counts as large as `other`, and goes on from its last id. It must never have had an allocation.
  void StandInFor(const GlobalMemory& other);
  // Then adds one of the other's allocations, as zeros.
  Storage& AddBlank(const Storage& original, Storage::Use use);

  // Until the next launch ends.
  void Watch(std::shared_ptr<GmWatcher> watcher) { watcher_ = std::move(watcher); }
  GmWatcher* watcher() const { return watcher_.get(); }

  // Null if there is none.
  Storage* Find(uint32_t id) const {
    const auto found = allocations_.find(id);
    return found == allocations_.end() ? nullptr : found->second.get();
  }
  // These throw NotFound.
  Storage& Get(uint32_t id) const;
  Storage& Get(const std::string& name) const;

  // The end of a launch comes before all that follows, so its accesses can be forgotten.
  void EndLaunch();

  const std::map<uint32_t, std::unique_ptr<Storage>>& allocations() const { return allocations_; }
  bool IsNamed(const Storage& allocation) const;
  int64_t bytes() const { return bytes_; }
  uint32_t last_id() const { return last_id_; }

 private:
  // What the allocations take of the server's memory.
  int64_t Footprint() const;
  // Takes room for `size` more bytes, or throws ResourceExhausted.
  void Grow(int64_t size);
  void Shrink(int64_t size);

  const Limits& limits_;
  std::atomic<int64_t>& server_bytes_;
  Reservation reservation_;
  std::map<uint32_t, std::unique_ptr<Storage>> allocations_;
  std::map<std::string, uint32_t> ids_by_name_;
  std::shared_ptr<GmWatcher> watcher_;
  uint32_t last_id_ = 0;
  int64_t bytes_ = 0;
  int64_t initialised_ranges_ = 0;  // When the last launch ended.
};

}  // namespace vnpu::device
