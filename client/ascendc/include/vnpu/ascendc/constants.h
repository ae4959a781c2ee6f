// The vendor's named constants. The manual lists few of them; the others have the values that their
// names and their uses in public kernels imply.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/keywords.h"

namespace AscendC {

// Blocks, repeats and fractals.
constexpr uint16_t ONE_BLK_SIZE = 32;
constexpr uint16_t ONE_BLK_HALF_NUM = 16;
constexpr uint16_t ONE_BLK_FLOAT_NUM = 8;
constexpr uint16_t ONE_REPEAT_BYTE_SIZE = 256;
constexpr int32_t DEFAULT_BLK_NUM = 8;
constexpr int32_t DEFAULT_C0_SIZE = 32;
constexpr int32_t BLOCK_CUBE = 16;
constexpr int32_t B16_BYTE_SIZE = 2;
constexpr int32_t B32_BYTE_SIZE = 4;
constexpr int32_t B16_DATA_NUM_PER_BLOCK = 16;
constexpr int32_t B32_DATA_NUM_PER_BLOCK = 8;
constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128;
constexpr int32_t B32_DATA_NUM_PER_REPEAT = 64;
constexpr int32_t HALF_FACTOR = 2;
constexpr int32_t ONE_BYTE_BIT_SIZE = 8;
constexpr uint32_t BRCB_BROADCAST_NUMBER = 8;

// Usual arguments.
constexpr uint8_t DEFAULT_BLK_STRIDE = 1;
constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8;
constexpr uint8_t HALF_DEFAULT_REPEAT_STRIDE = 4;
constexpr uint8_t ONE_FOURTH_DEFAULT_REPEAT_STRIDE = 2;
constexpr uint8_t DEFAULT_DATA_COPY_NBURST = 1;
constexpr uint8_t DEFAULT_DATA_COPY_STRIDE = 0;
constexpr uint8_t MAX_REPEAT_TIMES = 255;
constexpr uint64_t FULL_MASK = ~uint64_t{0};

// The cross-core ids that SyncAll uses.
constexpr uint16_t SYNC_AIC_FLAG = 11;
constexpr uint16_t SYNC_AIV_FLAG = 12;
constexpr uint16_t SYNC_AIC_AIV_FLAG = 13;
constexpr uint16_t SYNC_AIV_ONLY_ALL = 14;

constexpr int32_t AIC_TYPE = 1;
constexpr int32_t AIV_TYPE = 2;

// Sizes in bytes.
constexpr uint32_t CACHE_LINE_SIZE = 64;
constexpr uint64_t RESERVED_WORKSPACE = 16 << 20;
#if __NPU_ARCH__ == 2201
constexpr uint32_t TOTAL_UB_SIZE = 192 << 10;
constexpr uint32_t TMP_UB_SIZE = 8 << 10;
constexpr uint32_t TMP_UB_OFFSET = TOTAL_UB_SIZE - TMP_UB_SIZE;
constexpr uint32_t TOTAL_VEC_LOCAL_SIZE = TMP_UB_OFFSET;
constexpr uint32_t TOTAL_L1_SIZE = 512 << 10;
constexpr uint32_t TOTAL_L0A_SIZE = 64 << 10;
constexpr uint32_t TOTAL_L0B_SIZE = 64 << 10;
constexpr uint32_t TOTAL_L0C_SIZE = 128 << 10;
#endif

}  // namespace AscendC
