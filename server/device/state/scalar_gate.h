#pragma once

namespace vnpu::device {

struct Machine;
struct Work;

// Stands before every scalar access to GM. Their order decides which write a poll sees, so a
// recording notes it and a replay restores it.
class ScalarGate {
 public:
  virtual ~ScalarGate() = default;

  // If this returns true, the access takes effect at once. If not, the gate must wake its core.
  virtual bool Admit(Machine& machine, const Work& work) = 0;
};

}  // namespace vnpu::device
