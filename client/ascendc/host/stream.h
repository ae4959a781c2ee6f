#pragma once

#include <cstdint>
#include <map>

namespace vnpu::ascendc {

// The host's handle. Null is the default stream, which is ordered with no other.
using Stream = const void*;

// A point in the device's work: for each stream, the number of the last task that comes before it.
using StreamClock = std::map<Stream, uint64_t>;

// When a task runs on a real device.
struct Timing {
  enum class Kind : uint8_t {
    kAlone,     // After all others, and the host waits for it.
    kAtOnce,    // The host waits for it, and for nothing else.
    kOnStream,  // After the stream's earlier tasks, while the host goes on.
    kDeferred,  // After all others, and nothing waits for it.
  };

  static Timing AtOnce() { return {Kind::kAtOnce}; }
  static Timing Deferred() { return {Kind::kDeferred}; }
  static Timing On(Stream stream) { return {Kind::kOnStream, stream}; }

  Kind kind = Kind::kAlone;
  Stream stream = nullptr;
};

}  // namespace vnpu::ascendc
