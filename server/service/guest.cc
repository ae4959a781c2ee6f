#include "server/service/guest.h"

namespace vnpu::service {
namespace {

thread_local const Guest* current_guest = nullptr;
thread_local bool thread_is_ending = false;

// Exit handlers still make calls when the device's thread-local scratch space is gone.
bool ThreadIsEnding() {
  struct Watch {
    ~Watch() { thread_is_ending = true; }
  };
  thread_local const Watch watch;
  return thread_is_ending;
}

}  // namespace

Guest::Guest(Help help, const std::atomic<bool>& answered)
    : help_(ThreadIsEnding() ? Help::kNone : help), answered_(answered) {
  current_guest = this;
  // Values must not depend on how the client rounds, or on whether it flushes subnormals.
  fegetmode(&own_mode_);
  fesetmode(FE_DFL_MODE);
}

Guest::~Guest() {
  fesetmode(&own_mode_);
  current_guest = nullptr;
}

Guest::Help Guest::Offer() {
  if (current_guest == nullptr) return Help::kShortTasks;
  const bool is_done = current_guest->help_ == Help::kUntilAnswered && current_guest->answered_;
  return is_done ? Help::kShortTasks : current_guest->help_;
}

}  // namespace vnpu::service
