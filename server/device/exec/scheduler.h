#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

#include "server/device/state/machine.h"

namespace vnpu::device {

// Picks the next step of a seeded launch. It is asked only while every client is held or has
// finished, so its choices depend on nothing but the program and the seed.
class Scheduler {
 public:
  explicit Scheduler(Machine& machine)
      : machine_(machine), random_(machine.config.seed.value_or(0)) {}

  // Starts or completes one instruction; false if none can. It does nothing instead if it finds a
  // core that has come to rest at a call with no time to wait, and sets `resting` to that.
  bool Step(Core*& resting);

 private:
  struct Choice {
    Core* core;
    Pipe pipe;
    int running;  // The index of the instruction to complete, or -1 to start the next.
  };

  void Offer(Core& core, Pipe pipe, bool lazy);

  Machine& machine_;
  std::mt19937_64 random_;  // Unlike the distributions, it is the same in every library.
  uint64_t steps_ = 0;
  std::vector<Choice> choices_;
  std::vector<Choice> last_resorts_;
};

}  // namespace vnpu::device
