#pragma once

#include <atomic>
#include <cfenv>
#include <cstdint>

namespace vnpu::service {

// A client's own thread, for as long as it is inside an embedded service. It would only sleep until
// its answer came, so until then a strand keeps it at work as it would a worker.
class Guest {
 public:
  enum class Help : uint8_t {
    kNone,        // Workers do everything.
    kShortTasks,  // As any thread that brings a task.
    kUntilAnswered,
  };

  // `answered` must outlive the guest. Any thread may set it.
  Guest(Help help, const std::atomic<bool>& answered);
  Guest(const Guest&) = delete;
  Guest& operator=(const Guest&) = delete;
  ~Guest();

  // What the calling thread offers now, be it a guest or not.
  static Help Offer();

 private:
  const Help help_;
  const std::atomic<bool>& answered_;
  femode_t own_mode_;
};

}  // namespace vnpu::service
