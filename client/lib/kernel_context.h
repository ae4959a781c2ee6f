// What a front end may add to a Where, so that findings can be placed in a large kernel.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "vnpu/types.h"

namespace vnpu {

// How a line was reached. Stacks are told apart by address, so keep one object for each.
struct CallStack {
  struct Frame {
    std::string function;  // The function that makes the call, and the line of the call.
    std::string file;
    uint32_t line = 0;
  };

  std::string function;        // The one that has the line itself.
  std::vector<Frame> callers;  // From the innermost to the kernel.
};

// The kernel's name, and its names for memory as they stand on one core. An instruction gets those
// that hold when it is issued. Only the core's own thread may use it.
class KernelContext {
 public:
  struct Buffer {
    enum class Kind : uint8_t { kParameter, kQueue, kBuffer };

    Kind kind = Kind::kBuffer;
    Memory memory = Memory::kNone;
    uint32_t allocation = 0;
    int64_t begin = 0;
    int64_t end = 0;
    uint32_t index = 0;  // Among a queue's buffers.
    // The InitBuffer call. `file` must outlive the context.
    const char* file = "";
    uint32_t line = 0;
    // If empty, it is read from that line of source.
    std::string name;
  };

  explicit KernelContext(std::string kernel);

  // A parameter points at byte `begin` of an allocation of `end` bytes.
  void AddParameter(std::string name, uint32_t allocation, int64_t begin, int64_t end);
  // A local buffer replaces all that it overlaps.
  void AddBuffer(Buffer buffer);

  const std::string& kernel() const { return kernel_; }
  const std::vector<Buffer>& buffers() const { return buffers_; }
  // A hash of the contents, so a loop that lays out the same buffers again adds no sites.
  uint64_t id() const { return id_; }

 private:
  void Add(Buffer buffer);

  std::string kernel_;
  std::vector<Buffer> buffers_;
  uint64_t id_;
};

}  // namespace vnpu
