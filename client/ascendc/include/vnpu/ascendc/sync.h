// Synchronisation between the pipes of one core.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/runtime.h"

enum pipe_t : uint8_t {
  PIPE_S = 0,
  PIPE_V = 1,
  PIPE_M = 2,
  PIPE_MTE1 = 3,
  PIPE_MTE2 = 4,
  PIPE_MTE3 = 5,
  PIPE_ALL = 6,
  PIPE_FIX = 10,
};

enum event_t : int32_t {
  EVENT_ID0,
  EVENT_ID1,
  EVENT_ID2,
  EVENT_ID3,
  EVENT_ID4,
  EVENT_ID5,
  EVENT_ID6,
  EVENT_ID7,
};

namespace AscendC {

enum class HardEvent : uint8_t {
  MTE2_MTE1,
  MTE1_MTE2,
  MTE1_M,
  M_MTE1,
  MTE2_V,
  V_MTE2,
  MTE3_V,
  V_MTE3,
  M_V,
  V_M,
  V_V,
  MTE3_MTE1,
  MTE1_MTE3,
  MTE1_V,
  MTE2_M,
  M_MTE2,
  V_MTE1,
  M_FIX,
  FIX_M,
  MTE3_MTE2,
  MTE2_MTE3,
  S_V,
  V_S,
  S_MTE2,
  MTE2_S,
  S_MTE3,
  MTE3_S,
  MTE2_FIX,
  FIX_MTE2,
  FIX_S,
  M_S,
  FIX_MTE3,
  MTE1_FIX,
  FIX_MTE1,
  FIX_FIX,
  MAX,
};

enum class MemDsbT : uint8_t { ALL, DDR, UB, SEQ };

using TEventID = int8_t;
using MutexID = uint8_t;

}  // namespace AscendC

namespace vnpu::ascendc {

// SetFlag and WaitFlag, which skip the events of the other kind of core.
void PostFlag(SyncOp op, AscendC::HardEvent event, int id, Line line);
// A library's flag, which is skipped on a core that lacks one of its pipes.
void PostFlag(SyncOp op, Event event, int id, Line line);
// The bare instruction.
void PostFlag(SyncOp op, pipe_t source, pipe_t destination, int id, Line line);
// The same for TQueSync, which also works on chips without a public SetFlag.
void PostQueueFlag(SyncOp op, pipe_t source, pipe_t destination, int id, Line line);
// An id that no queue has taken and that is not set, for a library's own Set and Wait.
int FetchEventId(Event event, Line line);
// Such a Set and Wait.
void PostHandoff(Event event, Line line);

void PostBarrier(pipe_t pipe, Line line);
void PostScalarFence(AscendC::MemDsbT memory, Line line);
void PostMutex(SyncOp op, pipe_t pipe, int id, Line line);

}  // namespace vnpu::ascendc

namespace AscendC {

template <HardEvent kEvent>
void SetFlag(int32_t id, vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostFlag(vnpu::SyncOp::kSet, kEvent, id, line);
}

template <HardEvent kEvent>
void WaitFlag(int32_t id, vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostFlag(vnpu::SyncOp::kWait, kEvent, id, line);
}

template <pipe_t kPipe>
void PipeBarrier(vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostBarrier(kPipe, line);
}

template <MemDsbT kMemory>
void DataSyncBarrier(vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostScalarFence(kMemory, line);
}

template <pipe_t kSource, pipe_t kDestination>
class TQueSync {
 public:
  void SetFlag(TEventID id, vnpu::ascendc::Line line = {}) {
    vnpu::ascendc::PostQueueFlag(vnpu::SyncOp::kSet, kSource, kDestination, id, line);
  }
  void WaitFlag(TEventID id, vnpu::ascendc::Line line = {}) {
    vnpu::ascendc::PostQueueFlag(vnpu::SyncOp::kWait, kSource, kDestination, id, line);
  }
};

class Mutex {
 public:
  template <pipe_t kPipe>
  static void Lock(MutexID id, vnpu::ascendc::Line line = {}) {
    vnpu::ascendc::PostMutex(vnpu::SyncOp::kWait, kPipe, id, line);
  }
  template <pipe_t kPipe>
  static void Unlock(MutexID id, vnpu::ascendc::Line line = {}) {
    vnpu::ascendc::PostMutex(vnpu::SyncOp::kSet, kPipe, id, line);
  }
};

MutexID AllocMutexID(vnpu::ascendc::Line line = {});
void ReleaseMutexID(MutexID id);

// These let one launch overlap the next. Here a launch ends before the next starts.
template <pipe_t = PIPE_MTE3, pipe_t = PIPE_FIX, bool = false>
void SetNextTaskStart() {}
template <bool = false>
void WaitPreTaskEnd() {}

}  // namespace AscendC
