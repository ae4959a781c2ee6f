// What the host can ask about the chip that its kernels will run on.
#pragma once

#include <cstdint>

namespace platform_ascendc {

enum class CoreMemType : uint8_t { L0_A, L0_B, L0_C, L1, L2, UB, HBM };

enum class SocVersion : uint8_t {
  ASCEND910,
  ASCEND910B,
  ASCEND310P,
  ASCEND310B,
  ASCEND910_93,
  ASCEND950,
  KIRINX90,
  KIRIN9030,
};

class PlatformAscendC {
 public:
  uint32_t GetCoreNum() const { return GetCoreNumAiv(); }
  uint32_t GetCoreNumAiv() const;
  uint32_t GetCoreNumAic() const;
  // Only local memories have a size here; asking for another ends the program.
  void GetCoreMemSize(CoreMemType memory, uint64_t& bytes) const;
  SocVersion GetSocVersion() const;
  uint32_t GetLibApiWorkSpaceSize() const { return 16 << 20; }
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
