// Synchronisation between cores, and the scalar cache that stands between them.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/sync.h"
#include "vnpu/ascendc/system.h"
#include "vnpu/ascendc/tensor.h"

namespace vnpu::ascendc {

using GmWorkspace = AscendC::GlobalTensor<int32_t>;
using UbWorkspace = AscendC::LocalTensor<int32_t>;

void PostHandshake(SlotOp op, bool aiv_only, const GmWorkspace& gm, const UbWorkspace& ub,
                   int32_t block, int32_t event, Line line);
void PostSoftSyncAll(bool aiv_only, const GmWorkspace& gm, const UbWorkspace& ub,
                     int32_t used_cores, Line line);
void PostHardSyncAll(bool aiv_only, Line line);
void PostCrossCoreFlag(CounterOp op, int mode, pipe_t pipe, int id, Line line);
// An absent operand means the whole cache.
void PostCacheFlush(const Operand& element, Line line);

// Each arriver counts its rounds in a slot of its own, so a fast one cannot stand in for another.
class GroupBarrierState {
 public:
  GroupBarrierState(uint8_t* workspace, uint32_t arrivers, uint32_t waiters)
      : workspace_(workspace), arrivers_(arrivers), waiters_(waiters) {}

  void Arrive(uint32_t index, Line line = {});
  void Wait(uint32_t index, Line line = {});
  uint64_t GetWorkspaceLen() const {
    return uint64_t{512} * (arrivers_ > waiters_ ? arrivers_ : waiters_);
  }

 private:
  uint8_t* workspace_;
  uint32_t arrivers_;
  uint32_t waiters_;
  uint32_t rounds_awaited_ = 0;
};

}  // namespace vnpu::ascendc

namespace AscendC {

template <bool kAivOnly = true>
void IBSet(const GlobalTensor<int32_t>& gm, const LocalTensor<int32_t>& ub, int32_t block,
           int32_t event, vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostHandshake(vnpu::SlotOp::kIBSet, kAivOnly, gm, ub, block, event, line);
}

template <bool kAivOnly = true>
void IBWait(const GlobalTensor<int32_t>& gm, const LocalTensor<int32_t>& ub, int32_t block,
            int32_t event, vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostHandshake(vnpu::SlotOp::kIBWait, kAivOnly, gm, ub, block, event, line);
}

template <bool kAivOnly = true>
void SyncAll(const GlobalTensor<int32_t>& gm, const LocalTensor<int32_t>& ub,
             int32_t used_cores = 0, vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostSoftSyncAll(kAivOnly, gm, ub, used_cores, line);
}

template <bool kAivOnly = true>
void SyncAll(vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostHardSyncAll(kAivOnly, line);
}

template <uint8_t kMode, pipe_t kPipe>
void CrossCoreSetFlag(uint16_t id, vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostCrossCoreFlag(vnpu::CounterOp::kSet, kMode, kPipe, id, line);
}

template <uint8_t kMode = 0, pipe_t kPipe = PIPE_S>
void CrossCoreWaitFlag(uint16_t id, vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostCrossCoreFlag(vnpu::CounterOp::kWait, kMode, kPipe, id, line);
}

// Older spellings, which signal between a cube core and its vector cores.
template <pipe_t kPipe>
void NotifyEvent(uint16_t id, vnpu::ascendc::Line line = {}) {
  CrossCoreSetFlag<2, kPipe>(id, line);
}
inline void WaitEvent(uint16_t id, vnpu::ascendc::Line line = {}) { CrossCoreWaitFlag(id, line); }
// The message that ffts_cross_core_sync takes.
constexpr uint16_t GetffstMsg(uint16_t mode, uint16_t id) {
  return 1 | (mode & 3) << 4 | (id & 15) << 8;
}

enum class EngineType : uint8_t { AIC = 1, AIV = 2 };

// Calls the function on one kind of core only.
template <EngineType kEngine, auto kFunction, typename... Arguments>
void Async(Arguments... arguments) {
  if (g_coreType == (kEngine == EngineType::AIC ? AIC : AIV)) kFunction(arguments...);
}

void InitDetermineComputeWorkspace(const GlobalTensor<int32_t>& gm, const LocalTensor<int32_t>& ub,
                                   vnpu::ascendc::Line line = {});
void WaitPreBlock(const GlobalTensor<int32_t>& gm, const LocalTensor<int32_t>& ub,
                  vnpu::ascendc::Line line = {});
void NotifyNextBlock(const GlobalTensor<int32_t>& gm, const LocalTensor<int32_t>& ub,
                     vnpu::ascendc::Line line = {});

enum class PipeMode : uint8_t { SCALAR_MODE, MTE3_MODE, MAX };

template <PipeMode>
class GroupBarrier : public vnpu::ascendc::GroupBarrierState {
 public:
  using GroupBarrierState::GroupBarrierState;
};

enum class CacheLine : uint8_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint8_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

template <typename T, CacheLine kLines, DcciDst kMemory = DcciDst::CACHELINE_ALL>
void DataCacheCleanAndInvalid(const GlobalTensor<T>& tensor, vnpu::ascendc::Line line = {}) {
  if (kMemory == DcciDst::CACHELINE_UB) return;  // Nothing of UB is cached.
  vnpu::ascendc::PostCacheFlush(
      kLines == CacheLine::ENTIRE_DATA_CACHE ? vnpu::Operand() : tensor.operand(line), line);
}

template <typename T, CacheLine kLines, DcciDst kMemory>
void DataCacheCleanAndInvalid(const LocalTensor<T>& /*tensor*/, vnpu::ascendc::Line line = {}) {
  if (kLines == CacheLine::ENTIRE_DATA_CACHE && kMemory != DcciDst::CACHELINE_UB) {
    vnpu::ascendc::PostCacheFlush({}, line);
  }
}

template <typename T>
T ReadGmByPassDCache(const volatile T* address, vnpu::ascendc::Line line = {}) {
  using namespace vnpu::ascendc;
  return FromBits<T>(
      ReadScalar(GlobalOperand(address, DataTypeOf<T>(), line), line, Cache::kBypass));
}

template <typename T>
void WriteGmByPassDCache(volatile T* address, std::common_type_t<T> value,
                         vnpu::ascendc::Line line = {}) {
  using namespace vnpu::ascendc;
  WriteScalar(GlobalOperand(address, DataTypeOf<T>(), line), BitsOf(value), line, Cache::kBypass);
}

}  // namespace AscendC
