// The host's questions about the chip. They need no server.
#include <algorithm>
#include <string_view>

#include "acl/acl.h"
#include "client/ascendc/host/settings.h"
#include "client/ascendc/support/problem.h"
#include "client/ascendc/support/source_line.h"
#include "tiling/platform/platform_ascendc.h"

namespace platform_ascendc {
namespace {

using namespace vnpu;
using namespace vnpu::ascendc;

struct Soc {
  std::string_view chip;
  SocVersion version;
  const char* name;
};

constexpr Soc kSocs[] = {
    {"950", SocVersion::ASCEND950, "Ascend950PR_9599"},
    {"a3", SocVersion::ASCEND910B, "Ascend910_9391"},
    {"a2", SocVersion::ASCEND910B, "Ascend910B3"},
    {"310b", SocVersion::ASCEND310B, "Ascend310B3"},
    {"310p", SocVersion::ASCEND310P, "Ascend310P1"},
    {"310p-vec", SocVersion::ASCEND310P, "Ascend310P1"},
    {"910", SocVersion::ASCEND910, "Ascend910A"},
    {"kirin-x90", SocVersion::KIRINX90, "KirinX90"},
    {"kirin-9030", SocVersion::KIRIN9030, "Kirin9030"},
};

const Chip& ChipOrFail() {
  try {
    return ChosenChip();
  } catch (const Error& error) {
    Fail(Problem(error));
  }
}

const Soc& ChosenSoc() { return *std::ranges::find(kSocs, ChipOrFail().name, &Soc::chip); }

uint32_t BlocksThatFit(KernelType kernel) {
  const Chip& chip = ChipOrFail();
  const int cores = RunOptions::FromEnvironment().cores;
  return cores > 0 ? cores : chip.BlocksThatFit(kernel);
}

}  // namespace

uint32_t PlatformAscendC::GetCoreNumAiv() const { return BlocksThatFit(KernelType::kAiv); }
uint32_t PlatformAscendC::GetCoreNumAic() const { return BlocksThatFit(KernelType::kAic); }
SocVersion PlatformAscendC::GetSocVersion() const { return ChosenSoc().version; }
NpuArch PlatformAscendC::GetCurNpuArch() const {
  return static_cast<NpuArch>(ChipOrFail().architecture);
}

void PlatformAscendC::GetCoreMemSize(CoreMemType memory, uint64_t& bytes) const {
  if (memory == CoreMemType::L2) {
    bytes = 192 << 20;  // As in the manual's examples. Hosts only tune for speed by it.
    return;
  }
  constexpr Memory kMemories[] = {Memory::L0A,   Memory::L0B,   Memory::L0C,
                                  Memory::L1,    Memory::kNone, Memory::UB,
                                  Memory::kNone, Memory::FB,    Memory::BT};
  const Memory local =
      memory <= CoreMemType::BT ? kMemories[static_cast<int>(memory)] : Memory::kNone;
  if (local == Memory::kNone) {
    Fail({ExitStatus::kBadInput, "vnpu does not implement GetCoreMemSize for HBM", FindUserLine()});
  }
  bytes = ChipOrFail().BytesOf(local, local == Memory::UB ? CoreKind::kAiv : CoreKind::kAic);
  // The A2's toolkit keeps back the end of UB, and tilings are written for what is left.
  constexpr uint64_t kKeptBackOnA2 = 256;
  if (local == Memory::UB)
    bytes -= reserved_bytes_ + (ChipOrFail().is_a2_or_a3() ? kKeptBackOnA2 : 0);
}

}  // namespace platform_ascendc

const char* aclrtGetSocName() { return platform_ascendc::ChosenSoc().name; }
