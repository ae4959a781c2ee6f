// What queues, pools and TPipe share about a Buffer.
#pragma once

#include <span>
#include <string>

#include "vnpu/ascendc/queue.h"

namespace vnpu::ascendc {

constexpr int64_t kBlockBytes = 32;

constexpr int64_t WholeBlocks(int64_t bytes) {
  return (bytes + kBlockBytes - 1) / kBlockBytes * kBlockBytes;
}

inline AscendC::TBufHandle HandleOf(Buffer* buffer) {
  return reinterpret_cast<AscendC::TBufHandle>(buffer);
}

// Stops the launch with a queue-misuse.
[[noreturn]] void Misuse(std::string&& message, Line line);

// Takes an id, sets its flag, and returns it.
int8_t SetFreshFlag(Event event, Line line);
void WaitAndRelease(Event event, int id, Line line);

// Waits for the flags that FreeTensor left, and gives back their ids and the buffers' mutexes.
void Retire(std::span<Buffer> buffers, Line line);

}  // namespace vnpu::ascendc
