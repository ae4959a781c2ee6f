#pragma once

#include "server/check/access.h"
#include "vnpu/detail/instruction.h"

namespace vnpu::device {

// Watches a launch run, to draw it.
class Observer {
 public:
  virtual ~Observer() = default;

  // `wait` took the signal that `set` gave. Comes before `wait` is Completed.
  virtual void Signalled(const check::Stamp& set, const check::Stamp& wait) = 0;
  virtual void Completed(const check::Stamp& stamp, const Instruction& instruction) = 0;
};

}  // namespace vnpu::device
