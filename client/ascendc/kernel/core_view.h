// Raw accesses to GM through a kernel's pointer parameters, which point into a view of the core's
// own. A page is fetched when touched, and dropped when the core could rightly see it change. What
// the kernel wrote to it is posted, as scalar writes, before its next instruction.
//
// A kernel that spins on a page would never see it change, nor learn that the launch was stopped.
// So the pages of a core that computes for long without a call here are hidden, and then dropped.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "client/ascendc/kernel/cpu_timer.h"
#include "client/ascendc/kernel/host_view.h"
#include "client/ascendc/support/address_space.h"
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

  struct Range {
    int64_t from;
    int64_t to;
  };

  // Marks a call in progress, during which the timer leaves the pages alone.
  class Visit;

  std::byte* AddressOf(const Page& page) const;
  void ServeRead(const Allocation& allocation, int64_t position, Line line);
  void ServeWrite(Page& page, int64_t position, Line line);
  Page& Fetch(const Allocation& allocation, int64_t page_position, Line line);
  void AwaitServer(Line line);
  void PostPages();
  void PostChanges(Page& page);
  void NoteWrite(uint32_t allocation);
  void NoteCopy(const Instruction& copy);
  bool IsBeingCopiedTo(const Operand& element) const;
  void DropPages();
  void DropPagesOf(uint32_t allocation);
  void HideIfIdle();
  void DropHiddenPages();

  Issuer& issuer_;
  const Device& device_;
  HostView& host_view_;
  bool several_ranks_;
  int number_;
  std::vector<Page> pages_;
  bool any_writable_ = false;
  // The server may not have run all that a raw access must come after.
  bool server_behind_ = false;
  std::optional<Instruction> just_flushed_;
  std::vector<uint32_t> allocations_written_;
  // By allocation, the offsets around all copies to it that the issuer may not have waited for.
  std::map<uint32_t, Range> copies_;

  // Shared with the timer's signal handler.
  std::atomic<bool> visiting_ = false;
  std::atomic<bool> visited_ = false;  // Since the last tick.
  std::atomic<bool> hidden_ = false;
  std::optional<CpuTimer> timer_;  // From the first page on.
};

}  // namespace vnpu::ascendc
