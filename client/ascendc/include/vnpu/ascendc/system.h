// Which core a kernel is on, and what it can learn about its launch.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/keywords.h"
#include "vnpu/ascendc/runtime.h"
#include "vnpu/ascendc/tiling.h"

// A macro, as the vendor's is: `const GM_ADDR` points to constant bytes.
#ifndef GM_ADDR
#define GM_ADDR __gm__ uint8_t*
#endif

enum KernelMetaType : uint8_t {
  KERNEL_TYPE_AIV_ONLY,
  KERNEL_TYPE_AIC_ONLY,
  KERNEL_TYPE_MIX_AIV_1_0,
  KERNEL_TYPE_MIX_AIC_1_0,
  KERNEL_TYPE_MIX_AIC_1_1,
  KERNEL_TYPE_MIX_AIC_1_2,
  KERNEL_TYPE_AICORE,
  KERNEL_TYPE_VECTORCORE,
  KERNEL_TYPE_MIX_AICORE,
  KERNEL_TYPE_MIX_VECTOR_CORE,
  KERNEL_TYPE_MAX,
};

// Each core is a thread.
extern __thread int64_t block_idx;
extern __thread int64_t block_num;
extern __thread int32_t g_coreType;

// Where it must be a constant, the rewriter puts one of these in the place of g_coreType.
constexpr int32_t vnpu_core_is_MIX = 0;
constexpr int32_t vnpu_core_is_AIC = 1;
constexpr int32_t vnpu_core_is_AIV = 2;

namespace vnpu::ascendc {
// The rewriter copies calls of these to the start of their kernel.
void DeclareTaskType(KernelMetaType type, Line line = {});
void DeclareTaskType(bool key_is_chosen, KernelMetaType type, Line line = {});
}  // namespace vnpu::ascendc

#define KERNEL_TASK_TYPE_DEFAULT(type) ::vnpu::ascendc::DeclareTaskType(type)
#define KERNEL_TASK_TYPE(key, type) ::vnpu::ascendc::DeclareTaskType(TILING_KEY_IS(key), type)

#define ASCEND_IS_AIV (::g_coreType == ::AscendC::AIV)
#define ASCEND_IS_AIC (::g_coreType == ::AscendC::AIC)
#define ASCEND_IS_NOT_AIV (::g_coreType != ::AscendC::AIV)
#define ASCEND_IS_NOT_AIC (::g_coreType != ::AscendC::AIC)

namespace AscendC {

using ::g_coreType;
using ::vnpu_core_is_AIC;
using ::vnpu_core_is_AIV;
using ::vnpu_core_is_MIX;
constexpr int32_t MIX = vnpu_core_is_MIX;  // The one kind of core on a coupled chip.
constexpr int32_t AIC = vnpu_core_is_AIC;
constexpr int32_t AIV = vnpu_core_is_AIV;

int64_t GetBlockIdx();
int64_t GetBlockNum();
int64_t GetSubBlockIdx();
int64_t GetSubBlockNum();
inline int64_t GetTaskRatio() { return GetSubBlockNum(); }
inline int64_t GetTaskRation() { return GetSubBlockNum(); }
inline void GetArchVersion(uint32_t& version) { version = __CCE_AICORE__; }
constexpr int16_t GetDataBlockSizeInBytes() { return 32; }
// The host's clock at the chip's 50 MHz. It says nothing about speed on a chip.
int64_t GetSystemCycle();

// Turns atomics off and restores a full mask in normal mode.
void InitSocState();

// Skips the 16 MiB system area, if the workspace came from aclrtMalloc and has room for one.
GM_ADDR GetUserWorkspace(GM_ADDR workspace);
void SetSysWorkspace(GM_ADDR workspace);
inline void SetSysWorkspaceForce(GM_ADDR workspace) { SetSysWorkspace(workspace); }
GM_ADDR GetSysWorkSpacePtr();

}  // namespace AscendC

using AscendC::GetSysWorkSpacePtr;
