#pragma once

#include <cstdint>
#include <random>
#include <vector>

#include "tests/unit/model/program.h"

namespace vnpu::test {

// The same on every platform, which the standard distributions are not.
class Dice {
 public:
  explicit Dice(uint32_t seed) : engine_(seed) {}

  int Below(size_t end) { return static_cast<int>(engine_() % end); }
  bool Percent(int chance) { return Below(100) < chance; }
  template <typename T>
  T OneOf(const std::vector<T>& choices) {
    return choices[Below(choices.size())];
  }

 private:
  std::mt19937 engine_;
};

// A few interleaved stories, each handing a buffer from pipe to pipe and from core to core. Some
// programs then suffer the slips that people make, so most verdicts hang on a single instruction.
Program RandomProgram(uint32_t seed, bool pipe_clients);

}  // namespace vnpu::test
