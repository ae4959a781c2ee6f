// What the host can ask about the chip that its kernels will run on.
#pragma once

#include <cstdint>

// The values are those of __NPU_ARCH__.
enum class NpuArch : uint16_t {
  DAV_1001 = 1001,
  DAV_2002 = 2002,
  DAV_2201 = 2201,
  DAV_3002 = 3002,
  DAV_3003 = 3003,
  DAV_3102 = 3102,
  DAV_3113 = 3113,
  DAV_3510 = 3510,
  DAV_5102 = 5102,
  DAV_RESV = 0xffff,
};

namespace fe {
class PlatFormInfos;
}

namespace platform_ascendc {

enum class CoreMemType : uint8_t { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };

enum class ReservedSize : uint8_t { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };

enum class SocVersion : uint8_t {
  ASCEND910,
  ASCEND910B,
  ASCEND310P,
  ASCEND310B,
  ASCEND910_93,
  ASCEND950,
  KIRINX90,
  KIRIN9030,
  RESERVED_VERSION,
  // Hosts compare with these, and no virtual chip is one.
  ASCEND310,
  ASCEND610LITE,
  ASCEND910E,
  ASCEND910_55,
};

class PlatformAscendC {
 public:
  // The answers describe the virtual chip, whatever `info` does.
  explicit PlatformAscendC(const fe::PlatFormInfos* /*info*/ = nullptr) {}

  uint32_t GetCoreNum() const { return GetCoreNumAiv(); }
  uint32_t GetCoreNumAiv() const;
  uint32_t GetCoreNumAic() const;
  // A 310P's separate vector cores, which no launch shares with its AI cores here.
  uint32_t GetCoreNumVector() const { return 0; }
  // 0 on a chip without vector registers.
  uint32_t GetVecRegLen() const { return GetCurNpuArch() == NpuArch::DAV_3510 ? 256 : 0; }
  // The blocks that a kernel with both kinds of core needs, for `slices` vector cores to have work.
  uint32_t CalcTschNumBlocks(uint32_t slices, uint32_t cube_cores, uint32_t vector_cores) const {
    if (cube_cores == 0 || vector_cores < cube_cores) return slices;
    const uint32_t per_block = vector_cores / cube_cores;
    return slices / per_block + (slices % per_block != 0 ? 1 : 0);
  }
  uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cube_cores, uint32_t vector_cores) const {
    return CalcTschNumBlocks(slices, cube_cores, vector_cores);
  }

  // L2, which is not modelled, has a nominal size. Asking for HBM fails by name.
  void GetCoreMemSize(CoreMemType memory, uint64_t& bytes) const;
  // Makes the UB that GetCoreMemSize gives smaller. The last call counts.
  void ReserveLocalMemory(ReservedSize size) { reserved_bytes_ = 8192U << static_cast<int>(size); }
  uint32_t GetLibApiWorkSpaceSize() const { return 16 << 20; }

  // An A3 says ASCEND910B, as the manual has it.
  SocVersion GetSocVersion() const;
  NpuArch GetCurNpuArch() const;

 private:
  uint32_t reserved_bytes_ = 0;
};

class PlatformAscendCManager {
 public:
  // The answers describe the virtual chip, whichever is named here.
  static PlatformAscendC* GetInstance(const char* /*soc_version*/ = nullptr) {
    static PlatformAscendC platform;
    return &platform;
  }
};

}  // namespace platform_ascendc
