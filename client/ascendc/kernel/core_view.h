// Raw accesses to GM through a kernel's pointer parameters, which point into a view of the core's
// own. A page is fetched when touched, and dropped when the core could rightly see it change. What
// the kernel wrote to it is posted, as scalar writes, before its next instruction.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "client/ascendc/host/address_space.h"
#include "client/ascendc/kernel/host_view.h"
#include "client/lib/issuer.h"
#include "vnpu/ascendc/runtime.h"
#include "vnpu/device.h"

namespace vnpu::ascendc {

// Its calls throw as the Issuer's do.
class CoreView {
 public:
  CoreView(Issuer& issuer, const Device& device, HostView& host_view, bool several_ranks);
  CoreView(const CoreView&) = delete;
  CoreView& operator=(const CoreView&) = delete;
  ~CoreView();

  int number() const { return number_; }

  // Makes the access possible. `position` is inside `allocation`.
  void Serve(const Allocation& allocation, int64_t position, bool write, Line line);
  // Call before issuing any instruction.
  void Before(const Instruction& instruction);
  void PostRawWrites();

 private:
  struct Page {
    const Allocation* allocation;
    int64_t position;
    std::vector<std::byte> before;  // Empty unless the kernel may write to it.
    // The write that made it writable.
    int64_t first_written;
    Line line;
  };

  std::byte* AddressOf(const Page& page) const;
  Page& Fetch(const Allocation& allocation, int64_t page_position, Line line);
  void PostChanges(Page& page);
  void NoteWrite(uint32_t allocation);
  void DropPages();

  Issuer& issuer_;
  const Device& device_;
  HostView& host_view_;
  bool several_ranks_;
  int number_;
  std::vector<Page> pages_;
  bool any_writable_ = false;
  // The server may not have run all that a raw access must come after.
  bool server_behind_ = false;
  std::vector<uint32_t> allocations_written_;
};

}  // namespace vnpu::ascendc
