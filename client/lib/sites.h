// Turns the Where of each instruction into the protocol's sites.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string_view>
#include <utility>

#include "client/lib/kernel_context.h"
#include "vnpu/core.h"

namespace vnpu {

namespace v1 {
class ExecuteRequest;
class FindingSite;
class Site;
}  // namespace v1

// The line and its call stack, for a site that stands alone.
void FillSite(const Where& where, v1::Site& site);
void FillSite(const Where& where, v1::FindingSite& site);

// One client's table of sites. Each is sent once, with the batch that first uses it.
class ClientSites {
 public:
  uint32_t NumberOf(const Where& where, v1::ExecuteRequest& batch) {
    const Key key = KeyOf(where);
    auto& [recent_key, recent_number] = recent_[SlotOf(key)];
    if (recent_key != key || recent_number == 0) {
      recent_number = FindOrAdd(where, batch);
      recent_key = key;
    }
    return recent_number;
  }
  // Adds a site that carries a Fault's message.
  uint32_t AddFault(const Where& where, std::string_view message, v1::ExecuteRequest& batch);

  // The size of the sites in the current batch, until the next is started.
  size_t batch_bytes() const { return batch_bytes_; }
  void StartBatch() { batch_bytes_ = 0; }

 private:
  struct Key {
    uint32_t line;
    bool library;
    const char* file;
    const CallStack* stack;
    uint64_t context;

    auto operator<=>(const Key&) const = default;
  };

  static constexpr size_t kRecent = 256;

  static Key KeyOf(const Where& where) {
    return {where.line, where.library, where.file, where.stack,
            where.context != nullptr ? where.context->id() : 0};
  }
  static size_t SlotOf(const Key& key) {
    const size_t stack = reinterpret_cast<uintptr_t>(key.stack) / alignof(std::max_align_t);
    return (2 * key.line + (key.library ? 1 : 0) + stack) % kRecent;
  }

  uint32_t FindOrAdd(const Where& where, v1::ExecuteRequest& batch);
  uint32_t Add(const Where& where, std::string_view note, v1::ExecuteRequest& batch);

  std::array<std::pair<Key, uint32_t>, kRecent> recent_ = {};  // A cache of `numbers_`.
  std::map<Key, uint32_t> numbers_;
  std::set<uint64_t> sent_contexts_;
  uint32_t count_ = 0;
  size_t batch_bytes_ = 0;
};

}  // namespace vnpu
