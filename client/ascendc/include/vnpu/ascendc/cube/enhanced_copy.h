// DataCopy with DataCopyEnhancedParams. They matter only from L0C to UB, a path of the 310P that
// vnpu lacks. On any other path the manual says that they are ignored.
#pragma once

#include <cstdint>
#include <type_traits>

#include "vnpu/ascendc/builtins/cube.h"
#include "vnpu/ascendc/copy.h"

namespace AscendC {

enum class BlockMode : uint8_t {
  BLOCK_MODE_NORMAL,
  BLOCK_MODE_MATRIX,
  BLOCK_MODE_VECTOR,
  BLOCK_MODE_SMALL_CHANNEL,
  BLOCK_MODE_DEPTHWISE
};
enum class DeqScale : uint8_t { DEQ_NONE, DEQ, VDEQ, DEQ8, VDEQ8, DEQ16, VDEQ16 };

struct DataCopyEnhancedParams {
  constexpr DataCopyEnhancedParams() = default;
  constexpr DataCopyEnhancedParams(BlockMode unit, DeqScale conversion, uint64_t scale,
                                   uint8_t store_mode, bool relu, pad_t padding,
                                   uint64_t padding_bits)
      : blockMode(unit),
        deqScale(conversion),
        deqValue(scale),
        sidStoreMode(store_mode),
        isRelu(relu),
        padMode(padding),
        padValue(padding_bits) {}

  BlockMode blockMode = BlockMode::BLOCK_MODE_NORMAL;
  DeqScale deqScale = DeqScale::DEQ_NONE;
  uint64_t deqValue = 0;
  uint8_t sidStoreMode = 0;
  bool isRelu = false;
  pad_t padMode = PAD_NONE;
  uint64_t padValue = 0;
  uint64_t deqTensorAddr = 0;
};

template <typename T, typename U>
void DataCopy(const LocalTensor<T>& to, const LocalTensor<U>& from, const DataCopyParams& shape,
              const DataCopyEnhancedParams& /*how*/, vnpu::ascendc::Line line = {}) {
  if (!std::is_same_v<T, U> || from.operand().memory == vnpu::Memory::L0C) {
    vnpu::ascendc::NotImplemented("DataCopy from L0C with DataCopyEnhancedParams", line);
  }
  vnpu::ascendc::PostCopy(to.operand(), from.operand(), shape, line);
}

template <typename T>
void DataCopy(const LocalTensor<T>& to, const GlobalTensor<T>& from, const DataCopyParams& shape,
              const DataCopyEnhancedParams& /*how*/, vnpu::ascendc::Line line = {}) {
  DataCopy(to, from, shape, line);
}

template <typename T>
void DataCopy(const GlobalTensor<T>& to, const LocalTensor<T>& from, const DataCopyParams& shape,
              const DataCopyEnhancedParams& /*how*/, vnpu::ascendc::Line line = {}) {
  DataCopy(to, from, shape, line);
}

}  // namespace AscendC
