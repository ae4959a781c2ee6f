#pragma once

#include <list>
#include <utility>
#include <vector>

#include "server/service/context.h"

namespace vnpu::service {

// Calls that wait for one event. A cancelled call leaves by itself. Lives on the device's strand.
class ParkedCalls {
 public:
  explicit ParkedCalls(DeviceContext& context) : context_(context) {}

  // Throws ResourceExhausted at the device's limit, unless `even_if_full`.
  void Add(const CallPtr& call, bool even_if_full = false) {
    entries_.push_back({even_if_full ? context_.ParkEvenIfFull() : context_.Park(), call});
    context_.OnCancel(*call, [this, cancelled = std::weak_ptr(call)] {
      entries_.remove_if(
          [gone = cancelled.lock()](const Entry& each) { return each.call == gone; });
    });
  }

  // Removes them all, for the caller to answer.
  std::vector<CallPtr> Take() {
    std::vector<CallPtr> calls;
    for (Entry& entry : std::exchange(entries_, {})) calls.push_back(std::move(entry.call));
    return calls;
  }

  int64_t size() const { return std::ssize(entries_); }

 private:
  struct Entry {
    DeviceContext::Parking parking;
    CallPtr call;
  };

  DeviceContext& context_;
  std::list<Entry> entries_;
};

}  // namespace vnpu::service
