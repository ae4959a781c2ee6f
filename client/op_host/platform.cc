#include "vnpu/op_host/platform.h"

#include <map>
#include <utility>

#include "acl/acl.h"

namespace fe {
namespace {

using platform_ascendc::PlatformAscendC;

// The model's family: Ascend910B for an Ascend910B3.
std::string ShortSocName() {
  const std::string model = aclrtGetSocName();
  for (const char* family :
       {"Ascend910_93", "Ascend910B", "Ascend910", "Ascend950", "Ascend310P", "Ascend310B"}) {
    if (model.starts_with(family)) return family;
  }
  return aclrtGetSocName();
}

}  // namespace

PlatFormInfos& PlatFormInfos::Instance() {
  static PlatFormInfos instance;
  return instance;
}

uint32_t PlatFormInfos::GetCoreNum() const { return PlatformAscendC().GetCoreNum(); }

uint32_t PlatFormInfos::GetCoreNumByType(const std::string& type) const {
  const PlatformAscendC platform;
  return type == "VectorCore" ? platform.GetCoreNumAiv() : platform.GetCoreNumAic();
}

void PlatFormInfos::GetLocalMemSize(LocalMemType memory, uint64_t& bytes) const {
  PlatformAscendC().GetCoreMemSize(static_cast<platform_ascendc::CoreMemType>(memory), bytes);
}

bool PlatFormInfos::GetPlatformRes(const std::string& section, const std::string& key,
                                   std::string& value) const {
  const NpuArch architecture = PlatformAscendC().GetCurNpuArch();
  const auto size_of = [&](LocalMemType memory) {
    uint64_t bytes = 0;
    GetLocalMemSize(memory, bytes);
    return std::to_string(bytes);
  };
  std::map<std::pair<std::string, std::string>, std::string> entries = {
      {{"version", "SoC_version"}, aclrtGetSocName()},
      {{"version", "Short_SoC_version"}, ShortSocName()},
      {{"version", "NpuArch"}, std::to_string(static_cast<int>(architecture))},
      {{"SoCInfo", "ai_core_cnt"}, std::to_string(GetCoreNumByType("AiCore"))},
      {{"SoCInfo", "cube_core_cnt"}, std::to_string(GetCoreNumByType("AiCore"))},
      {{"SoCInfo", "vector_core_cnt"}, std::to_string(GetCoreNumByType("VectorCore"))},
      {{"AICoreSpec", "ub_size"}, size_of(LocalMemType::UB)},
      {{"AICoreSpec", "l1_size"}, size_of(LocalMemType::L1)},
      {{"AICoreSpec", "l0_a_size"}, size_of(LocalMemType::L0_A)},
      {{"AICoreSpec", "l0_b_size"}, size_of(LocalMemType::L0_B)},
      {{"AICoreSpec", "l0_c_size"}, size_of(LocalMemType::L0_C)},
  };
  if (architecture == NpuArch::DAV_2201) {
    entries[{"SoCInfo", "cube_vector_combine"}] = "split";
    // Hosts ask for this one to learn whether the chip has a Fixpipe.
    entries[{"AICoreintrinsicDtypeMap", "Intrinsic_fix_pipe_l0c2out"}] = "f32,s32,f16";
  }
  const auto found = entries.find({section, key});
  if (found != entries.end()) value = found->second;
  return found != entries.end();
}

PlatformInfoManager& PlatformInfoManager::Instance() {
  static PlatformInfoManager instance;
  return instance;
}

uint32_t PlatformInfoManager::GetPlatformInfoWithOutSocVersion(PlatformInfo& info,
                                                               OptionalInfo& optional) const {
  const PlatformAscendC platform;
  info = {{ShortSocName()}, {platform.GetCoreNumAic(), platform.GetCoreNumAiv()}};
  optional.soc_version = aclrtGetSocName();
  return 0;
}

}  // namespace fe
