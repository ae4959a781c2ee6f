#pragma once

#include <boost/circular_buffer.hpp>
#include <cstdint>
#include <utility>

namespace vnpu::device {

// How many signals a launch still has room to keep apart.
struct SignalRoom {
  int64_t left = 1 << 18;
};

// Signals that have been sent and not yet taken, oldest first.
//
// Once the launch has no room left, a new signal replaces the newest and is counted twice. The
// count stays exact and memory bounded; a race could then be missed, but none is invented.
template <typename Signal>
class SignalQueue {
 public:
  bool empty() const { return size_ == 0; }
  uint64_t size() const { return size_; }
  const Signal& front() const { return first_.signal; }
  const Signal& back() const { return later_.empty() ? first_.signal : later_.back().signal; }

  // For an empty queue. Returns the new signal, which the caller must fill in.
  Signal& PushFirst(SignalRoom& room) {
    size_ = first_.copies = 1;
    --room.left;
    return first_.signal;
  }

  void Push(Signal signal, SignalRoom& room) {
    if (empty()) {
      PushFirst(room) = std::move(signal);
      return;
    }
    ++size_;
    if (room.left <= 0) {
      Run& newest = later_.empty() ? first_ : later_.back();
      newest = {std::move(signal), newest.copies + 1};
    } else {
      --room.left;
      if (later_.full()) later_.set_capacity(2 * later_.capacity() + 1);
      later_.push_back({std::move(signal), 1});
    }
  }

  void Pop(SignalRoom& room) {
    --size_;
    if (--first_.copies > 0) return;
    ++room.left;
    if (!empty()) MoveUp();
  }

  template <typename Visit>
  void ForEach(Visit visit) const {
    if (!empty()) visit(first_.signal);
    for (const Run& run : later_) visit(run.signal);
  }

 private:
  static constexpr size_t kKeptCapacity = 16;

  struct Run {
    Signal signal;
    uint64_t copies = 0;
  };

  [[gnu::noinline]] void MoveUp() {
    first_ = std::move(later_.front());
    later_.pop_front();
    // Otherwise every flag of every core could keep the room that it once needed.
    if (later_.capacity() > kKeptCapacity && later_.size() < later_.capacity() / 4) {
      later_.set_capacity(later_.capacity() / 2);
    }
  }

  Run first_;                          // Apart, as it is nearly always the only one.
  boost::circular_buffer<Run> later_;  // Unlike a deque, it allocates nothing in a steady state.
  uint64_t size_ = 0;
};

}  // namespace vnpu::device
