// How a core's kernel came to call the runtime.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "client/ascendc/support/modules.h"
#include "client/lib/kernel_context.h"
#include "vnpu/ascendc/runtime.h"

namespace vnpu::ascendc {

// Equal paths are one object, which lasts as long as the process.
struct CallPath {
  std::optional<Line> line;  // The innermost of the user's; nothing without line tables.
  CallStack stack;
};

// Every instruction asks, so this follows frame pointers and only hashes the return addresses.
// Line tables are read the first time that the process meets a path. For one core's thread.
class CallPaths {
 public:
  // `frame` is that of the function which calls the kernel.
  void StartAt(const void* frame);

  const CallPath& Current();
  // Slow, but right in a signal handler too.
  static const CallPath& Unwind();

 private:
  // What x86-64 and aarch64 both keep at a frame pointer.
  struct FrameRecord {
    const FrameRecord* caller;
    uintptr_t return_address;
  };

  struct Known {
    uint64_t hash = 0;
    const CallPath* path = nullptr;
  };

  template <typename Visit>
  void ForEachReturnAddress(const FrameRecord* frame, Visit visit) const;
  const CallPath* Find(uint64_t hash, const FrameRecord* frame) const;

  const Module runtime_ = RuntimeModule();
  const FrameRecord* outermost_ = nullptr;
  uint64_t seed_ = 0;
  std::array<Known, 1024> recent_ = {};
};

}  // namespace vnpu::ascendc
