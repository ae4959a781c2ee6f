#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <span>

#include "client/ascendc/host/host_findings.h"
#include "client/ascendc/host/stream.h"
#include "client/ascendc/host/task.h"

namespace vnpu::ascendc {

// Tasks run one at a time here, but on a device only a stream, an event or the host's wait orders
// them. This keeps those that the host has not waited for, and finds the races with them.
class StreamOrder {
 public:
  explicit StreamOrder(HostFindings& findings) : findings_(findings) {}

  void Add(Task task, Timing timing);

  // The end of all that the stream has been given so far.
  StreamClock EndOf(Stream stream) const;
  void StreamWaits(Stream stream, const StreamClock& point);
  void HostWaits(const StreamClock& point);
  void HostWaitsForAll() { streams_.clear(); }

  // The host is done with this memory of its own, so no copy into it may still be under way.
  void HostFrees(std::span<const std::byte> memory);
  void HostEnds();

 private:
  struct Pending {
    uint64_t number;
    Task task;
  };
  struct Queue {
    StreamClock after;  // What the stream's next task comes after.
    std::deque<Pending> pending;
    int64_t weight = 0;

    void DropOldest();
  };

  void FindRaces(const Task& task, Timing timing);
  template <typename Matches>
  void WarnOfCopiesToHost(Matches matches);

  HostFindings& findings_;
  std::map<Stream, Queue> streams_;
};

}  // namespace vnpu::ascendc
