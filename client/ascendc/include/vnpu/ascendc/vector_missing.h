// Vector calls that vnpu does not implement. They are declared, because a source file often holds
// branches that never run, and stop the launch when reached.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/tensor.h"

namespace vnpu::ascendc {

// Stands for an argument of any type. The first one also notes the caller's line.
struct AnyArgument {
  template <typename T>
  AnyArgument(const T& /*argument*/, Line line = {}) : line(line) {}

  Line line;
};

}  // namespace vnpu::ascendc

namespace AscendC {

#define VNPU_MISSING(Name)                                          \
  template <typename T = void, auto... kOptions, typename... Rest>  \
  void Name(vnpu::ascendc::AnyArgument first, Rest&&... /*rest*/) { \
    vnpu::ascendc::NotImplemented(#Name, first.line);               \
  }

VNPU_MISSING(DeInterleave)
VNPU_MISSING(Interleave)
VNPU_MISSING(MrgSort4)
VNPU_MISSING(ProposalConcat)
VNPU_MISSING(ProposalExtract)
VNPU_MISSING(RpSort16)
VNPU_MISSING(Scatter)
#undef VNPU_MISSING

}  // namespace AscendC
