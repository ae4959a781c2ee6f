#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "vnpu/detail/instruction.h"

namespace vnpu {

// Bytes that came back beside a scalar read, from which later reads are served without a round
// trip. A window goes when anything might change it that a correct kernel could then see: the
// client's own overlapping write, or anything that holds its issuer. It also wears out with use, so
// that a poll which lacks its flush ends, and is reported.
class ScalarWindows {
 public:
  // How many bytes a read of `element` should ask for.
  static int64_t SizeFor(const Operand& element);

  std::optional<uint64_t> Find(const Operand& element);
  void Add(const Operand& element, std::string bytes);

  // Must see every instruction that the client issues.
  void Note(const Instruction& instruction) {
    if (!windows_.empty()) Update(instruction);
  }

 private:
  struct Window {
    Operand start;
    std::string bytes;
    int hits = 0;

    bool Overlaps(const Operand& operand, int64_t end) const;
    bool Holds(const Operand& element) const;
  };

  void Update(const Instruction& instruction);
  void DropFrom(const Operand& operand);

  std::vector<Window> windows_;  // The newest is last.
};

}  // namespace vnpu
