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
  const Signal& front() const { return runs_.front().signal; }
  const Signal& back() const { return runs_.back().signal; }
  Signal& back() { return runs_.back().signal; }

  void Push(Signal signal, SignalRoom& room) {
    ++size_;
    if (room.left <= 0 && !runs_.empty()) {
      runs_.back() = {std::move(signal), runs_.back().copies + 1};
    } else {
      --room.left;
      if (runs_.full()) runs_.set_capacity(2 * runs_.capacity() + 1);
      runs_.push_back({std::move(signal), 1});
    }
  }

  void Pop(SignalRoom& room) {
    --size_;
    if (--runs_.front().copies > 0) return;
    ++room.left;
    runs_.pop_front();
    // Otherwise every flag of every core could keep the room that it once needed.
    if (runs_.capacity() > kKeptCapacity && runs_.size() < runs_.capacity() / 4) {
      runs_.set_capacity(runs_.capacity() / 2);
    }
  }

  template <typename Visit>
  void ForEach(Visit visit) const {
    for (const Run& run : runs_) visit(run.signal);
  }

 private:
  static constexpr size_t kKeptCapacity = 16;

  struct Run {
    Signal signal;
    uint64_t copies;
  };

  boost::circular_buffer<Run> runs_;  // Unlike a deque, it allocates nothing in a steady state.
  uint64_t size_ = 0;
};

}  // namespace vnpu::device
