#pragma once

#include <cstdint>
#include <initializer_list>

namespace vnpu {

// The bytes that an instruction touches in an operand: equal pieces at up to two levels of stride,
// such as the rows of each fractal of a tile. Offsets count from the operand's start.
struct Footprint {
  struct Level {
    int64_t count = 1;
    int64_t stride = 0;  // Bytes from one start to the next; never negative.
  };

  int64_t bytes = 0;  // Of one piece.
  Level inner = {};
  Level outer = {};
  int64_t start = 0;

  int64_t pieces() const { return inner.count * outer.count; }
  bool empty() const { return bytes == 0 || pieces() == 0; }
  // Of one that is not empty.
  int64_t end() const {
    return start + (outer.count - 1) * outer.stride + (inner.count - 1) * inner.stride + bytes;
  }

  // The same bytes in fewer pieces, where those of a level touch or overlap.
  Footprint Merged() const {
    Footprint merged = *this;
    for (Level* level : {&merged.inner, &merged.outer, &merged.inner}) {
      if (level->count > 1 && level->stride <= merged.bytes) {
        merged.bytes += (level->count - 1) * level->stride;
        *level = {};
      }
    }
    return merged;
  }

  // Calls visit(offset) for each piece.
  template <typename Visit>
  void ForEachPiece(Visit visit) const {
    for (int64_t i = 0; i < outer.count; ++i) {
      for (int64_t j = 0; j < inner.count; ++j) visit(start + i * outer.stride + j * inner.stride);
    }
  }
};

}  // namespace vnpu
