// The host's addresses during a launch. A kernel may come by one in a struct, in an integer or in
// GM. All cores share this view, so it can only offer bytes that the launch has not changed.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <set>

#include "client/ascendc/support/address_space.h"
#include "vnpu/device.h"

namespace vnpu::ascendc {

// Hides GmAlloc memory for as long as it lives. Any core may call it.
class HostView {
 public:
  explicit HostView(const Device& device);
  HostView(const HostView&) = delete;
  HostView& operator=(const HostView&) = delete;
  ~HostView();

  // Makes `position` readable, unless its allocation has been withdrawn.
  bool ServeRead(const Allocation& allocation, int64_t position);
  // A core is about to write to the allocation.
  void Withdraw(uint32_t allocation);
  // A core is about to learn of writes that this process has not seen.
  void WithdrawAll();

 private:
  void HideOffered();

  const Device& device_;
  std::mutex mutex_;
  std::map<uint32_t, const Allocation*> offered_;
  std::set<uint32_t> withdrawn_;
  std::atomic<bool> all_withdrawn_ = false;
};

// Reads the part of a page that belongs to `allocation` into its place in `page`.
void PeekPage(const Device& device, const Allocation& allocation, int64_t page_position,
              std::byte* page);

}  // namespace vnpu::ascendc
