#pragma once

#include <cstdint>
#include <deque>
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

  void Push(Signal signal, SignalRoom& room) {
    ++size_;
    if (room.left <= 0 && !runs_.empty()) {
      runs_.back() = {std::move(signal), runs_.back().copies + 1};
    } else {
      --room.left;
      runs_.push_back({std::move(signal), 1});
    }
  }

  void Pop(SignalRoom& room) {
    --size_;
    if (--runs_.front().copies == 0) {
      ++room.left;
      runs_.pop_front();
    }
  }

  template <typename Visit>
  void ForEach(Visit visit) const {
    for (const Run& run : runs_) visit(run.signal);
  }

 private:
  struct Run {
    Signal signal;
    uint64_t copies;
  };

  std::deque<Run> runs_;
  uint64_t size_ = 0;
};

}  // namespace vnpu::device
