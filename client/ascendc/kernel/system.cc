#include "vnpu/ascendc/system.h"

#include <fmt/core.h>

#include <chrono>

#include "client/ascendc/kernel/kernel_core.h"
#include "client/ascendc/support/address_space.h"
#include "vnpu/ascendc/tensor.h"

__thread int64_t block_idx = 0;
__thread int64_t block_num = 1;
__thread int32_t g_coreType = AscendC::AIV;

namespace vnpu::ascendc {

int Architecture() { return KernelCore::Current().chip().architecture; }
int64_t BytesOf(Memory memory) { return KernelCore::Current().BytesOf(memory); }
VectorState& CurrentVectorState() { return KernelCore::Current().registers.vector; }

void SetCounterMode(bool on) {
  KernelCore& core = KernelCore::Current();
  if (on && !core.registers.vector.counter_mode) {
    core.registers.counter_mode_from = &core.CurrentPath();
  }
  core.registers.vector.counter_mode = on;
}

Operand GlobalOperand(const volatile void* address, DataType type, Line line, int64_t offset) {
  const AddressSpace& space = AddressSpace::Get();
  const std::optional<int64_t> position = space.PositionOf(address);
  if (const Allocation* allocation = position ? space.Near(*position) : nullptr) {
    return {.offset = *position - allocation->start + offset,
            .allocation = allocation->bytes.allocation,
            .memory = Memory::GM,
            .type = type};
  }
  const char* problem = "is host memory; GM comes from aclrtMalloc or GmAlloc";
  if (position) problem = "is far outside its allocation, or that was freed";
  if (address == nullptr) problem = "is null; was SetGlobalBuffer called?";
  Fault(FindingKind::kOutOfBounds, fmt::format("the GM address {}", problem), line);
}

}  // namespace vnpu::ascendc

namespace AscendC {

using namespace vnpu::ascendc;

int64_t GetBlockIdx() { return KernelCore::Current().index(); }
int64_t GetBlockNum() { return KernelCore::Current().launch().blocks; }
int64_t GetSubBlockIdx() { return GetBlockIdx() % GetSubBlockNum(); }
int64_t GetSubBlockNum() { return KernelCore::Current().per_block(); }

int64_t GetSystemCycle() {
  using Cycles = std::chrono::duration<int64_t, std::ratio<1, 50'000'000>>;
  return std::chrono::floor<Cycles>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void InitSocState() {
  Registers& registers = KernelCore::Current().registers;
  registers.vector = {};
  registers.atomic = vnpu::Atomic::kNone;
}

uint8_t* GetUserWorkspace(uint8_t* workspace) {
  const AddressSpace& space = AddressSpace::Get();
  const std::optional<int64_t> position = space.PositionOf(workspace);
  const Allocation* allocation = position ? space.Near(*position) : nullptr;
  // A kernel whose parameter is already the user's part may still ask for it.
  if (allocation != nullptr && *position - allocation->start == kSystemWorkspaceBytes)
    return workspace;
  const bool has_system_area = allocation != nullptr && !allocation->host_visible &&
                               allocation->end() - *position > kSystemWorkspaceBytes;
  return has_system_area ? workspace + kSystemWorkspaceBytes : workspace;
}

void SetSysWorkspace(uint8_t* workspace) {
  KernelCore::Current().registers.system_workspace = workspace;
}
uint8_t* GetSysWorkSpacePtr() { return KernelCore::Current().registers.system_workspace; }

}  // namespace AscendC
