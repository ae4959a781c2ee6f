// The older ways to ask about the chip. They answer as PlatformAscendC does.
#pragma once

#include <cstdint>
#include <string>

#include "tiling/platform/platform_ascendc.h"

namespace fe {

// In the order of CoreMemType.
enum class LocalMemType : uint8_t { L0_A, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };

class PlatFormInfos {
 public:
  static PlatFormInfos& Instance();

  uint32_t GetCoreNum() const;
  // "AiCore" or "VectorCore".
  uint32_t GetCoreNumByType(const std::string& type) const;
  void GetLocalMemSize(LocalMemType memory, uint64_t& bytes) const;
  // An entry of the chip's description. False for one that vnpu lacks.
  bool GetPlatformRes(const std::string& section, const std::string& key, std::string& value) const;
  bool GetPlatformResWithLock(const std::string& section, const std::string& key,
                              std::string& value) const {
    return GetPlatformRes(section, key, value);
  }
};

struct PlatformInfo {
  struct {
    std::string short_soc_version;
  } str_info;
  struct {
    uint32_t ai_core_cnt = 0;
    uint32_t vector_core_cnt = 0;
  } soc_info;
};

struct OptionalInfo {
  std::string soc_version;
};

class PlatformInfoManager {
 public:
  static PlatformInfoManager& Instance();

  uint32_t GetPlatformInfoWithOutSocVersion(PlatformInfo& info, OptionalInfo& optional) const;
};

}  // namespace fe
