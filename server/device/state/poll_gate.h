#pragma once

#include "server/check/access.h"

namespace vnpu::device {

struct Machine;
struct Work;

// Stands before every copy and scalar access that touches GM. Their order decides which write a
// poll sees, so a recording notes it and a replay restores it.
class PollGate {
 public:
  virtual ~PollGate() = default;

  // If this returns true, the access starts at once, and a scalar one also takes effect. If not,
  // the gate must wake its core.
  virtual bool Admit(Machine& machine, const Work& work) = 0;
  // A copy that may be a signal has taken effect.
  virtual void Completed(Machine& /*machine*/, const check::Stamp& /*copy*/) {}
  virtual void Saw(const check::Stamp& /*read*/, const check::Stamp& /*write*/) {}
};

}  // namespace vnpu::device
