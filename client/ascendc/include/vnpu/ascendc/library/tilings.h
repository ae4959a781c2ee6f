// The tiling data of the vector libraries. Hosts fill these in through the functions of
// tiling/tiling_api.h or by setters, and kernels read them. Only shapes are used: how the work is
// split changes no value.
#pragma once

#include <cstdint>

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names.
#define VNPU_TILING_FIELD(Type, name)           \
  void set_##name(Type value) { name = value; } \
  Type get_##name() const { return name; }      \
  Type name = 0
// NOLINTEND(bugprone-macro-parentheses)

namespace AscendC::tiling {

struct SoftMaxTiling {
  VNPU_TILING_FIELD(uint32_t, srcM);
  VNPU_TILING_FIELD(uint32_t, srcK);
  VNPU_TILING_FIELD(uint32_t, srcSize);
  VNPU_TILING_FIELD(uint32_t, outMaxM);
  VNPU_TILING_FIELD(uint32_t, outMaxK);
  VNPU_TILING_FIELD(uint32_t, outMaxSize);
  VNPU_TILING_FIELD(uint32_t, splitM);
  VNPU_TILING_FIELD(uint32_t, splitK);
  VNPU_TILING_FIELD(uint32_t, splitSize);
  VNPU_TILING_FIELD(uint32_t, reduceM);
  VNPU_TILING_FIELD(uint32_t, reduceK);
  VNPU_TILING_FIELD(uint32_t, reduceSize);
  VNPU_TILING_FIELD(uint32_t, rangeM);
  VNPU_TILING_FIELD(uint32_t, tailM);
  VNPU_TILING_FIELD(uint32_t, tailSplitSize);
  VNPU_TILING_FIELD(uint32_t, tailReduceSize);
};

struct LogSoftMaxTiling : SoftMaxTiling {};

struct LayerNormTiling {
  VNPU_TILING_FIELD(uint32_t, bLength);
  VNPU_TILING_FIELD(uint32_t, sLength);
  VNPU_TILING_FIELD(uint32_t, hLength);
  VNPU_TILING_FIELD(uint32_t, originalHLength);
};

struct LayerNormSeparateTiling {
  VNPU_TILING_FIELD(uint32_t, aLength);
  VNPU_TILING_FIELD(uint32_t, rLength);
};

struct LayerNormGradTiling : LayerNormTiling {};
struct LayerNormGradBetaTiling : LayerNormTiling {};
struct DeepNormTiling : LayerNormTiling {};

struct RmsNormTiling {
  VNPU_TILING_FIELD(uint32_t, bLength);
  VNPU_TILING_FIELD(uint32_t, sLength);
  VNPU_TILING_FIELD(uint32_t, hLength);
  VNPU_TILING_FIELD(uint32_t, originalHLength);
  VNPU_TILING_FIELD(float, reciprocalOfHLength);
  VNPU_TILING_FIELD(uint32_t, mainBshLength);
  VNPU_TILING_FIELD(uint32_t, mainBsLength);
  VNPU_TILING_FIELD(uint32_t, mainBsLengthAlign);
  VNPU_TILING_FIELD(uint32_t, loopRound);
  VNPU_TILING_FIELD(uint32_t, inputTailPos);
  VNPU_TILING_FIELD(uint32_t, tailBshLength);
  VNPU_TILING_FIELD(uint32_t, tailBsLength);
};

struct BatchNormTiling {
  VNPU_TILING_FIELD(uint32_t, originalBLength);
  VNPU_TILING_FIELD(uint32_t, meanVarSize);
};

struct GroupNormTiling {
  VNPU_TILING_FIELD(uint32_t, n);
  VNPU_TILING_FIELD(uint32_t, c);
  VNPU_TILING_FIELD(uint32_t, hw);
  VNPU_TILING_FIELD(uint32_t, g);
};

struct TopkTiling {
  VNPU_TILING_FIELD(uint32_t, tmpLocalSize);
};

struct PadTiling {
  VNPU_TILING_FIELD(uint32_t, srcHeight);
  VNPU_TILING_FIELD(uint32_t, srcWidth);
  VNPU_TILING_FIELD(uint32_t, srcOriWidth);
};

struct UnPadTiling {
  VNPU_TILING_FIELD(uint32_t, srcHeight);
  VNPU_TILING_FIELD(uint32_t, srcWidth);
};

struct ConfusionTransposeTiling {
  VNPU_TILING_FIELD(uint32_t, param0);
  VNPU_TILING_FIELD(uint32_t, param1);
  VNPU_TILING_FIELD(uint32_t, param2);
  VNPU_TILING_FIELD(uint32_t, param3);
};

}  // namespace AscendC::tiling

#undef VNPU_TILING_FIELD

// Kernels name them without a namespace or in AscendC, and hosts in optiling.
#define VNPU_USE_LIBRARY_TILINGS                    \
  using ::AscendC::tiling::SoftMaxTiling;           \
  using ::AscendC::tiling::LogSoftMaxTiling;        \
  using ::AscendC::tiling::LayerNormTiling;         \
  using ::AscendC::tiling::LayerNormSeparateTiling; \
  using ::AscendC::tiling::LayerNormGradTiling;     \
  using ::AscendC::tiling::LayerNormGradBetaTiling; \
  using ::AscendC::tiling::DeepNormTiling;          \
  using ::AscendC::tiling::RmsNormTiling;           \
  using ::AscendC::tiling::BatchNormTiling;         \
  using ::AscendC::tiling::GroupNormTiling;         \
  using ::AscendC::tiling::TopkTiling;              \
  using ::AscendC::tiling::PadTiling;               \
  using ::AscendC::tiling::UnPadTiling;             \
  using ::AscendC::tiling::ConfusionTransposeTiling;

VNPU_USE_LIBRARY_TILINGS
namespace AscendC {
VNPU_USE_LIBRARY_TILINGS
}  // namespace AscendC
