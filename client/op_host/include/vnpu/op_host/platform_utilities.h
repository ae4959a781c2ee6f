// Short ways to ask about the chip, from any context.
#pragma once

#include <cstdint>

#include "tiling/platform/platform_ascendc.h"

namespace Ops::Base {

template <typename Context>
uint32_t GetAivCoreNum(Context* /*context*/) {
  return platform_ascendc::PlatformAscendC().GetCoreNumAiv();
}

template <typename Context>
uint32_t GetAicCoreNum(Context* /*context*/) {
  return platform_ascendc::PlatformAscendC().GetCoreNumAic();
}

template <typename Context>
uint32_t GetUbSize(Context* /*context*/) {
  uint64_t bytes = 0;
  platform_ascendc::PlatformAscendC().GetCoreMemSize(platform_ascendc::CoreMemType::UB, bytes);
  return static_cast<uint32_t>(bytes);
}

template <typename Context>
uint32_t GetWorkspaceSize(Context* /*context*/) {
  return platform_ascendc::PlatformAscendC().GetLibApiWorkSpaceSize();
}

template <typename Context>
constexpr uint32_t GetUbBlockSize(Context* /*context*/) {
  return 32;
}

template <typename Context>
constexpr uint32_t GetVRegSize(Context* /*context*/) {
  return 256;
}

}  // namespace Ops::Base
