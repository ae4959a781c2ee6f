// Prefetching and profiling. The model has no timing, so most of these have nothing to do.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/builtins/system.h"
#include "vnpu/ascendc/debug.h"
#include "vnpu/ascendc/system.h"
#include "vnpu/ascendc/tensor.h"

namespace AscendC {

template <typename T>
void DataCachePreload(const GlobalTensor<uint64_t>& /*tensor*/, T /*offset*/) {}
inline void ICachePreLoad(int64_t /*length*/) {}
// 0: no prefetch is under way.
inline int64_t GetICachePreloadStatus() { return 0; }

inline void MetricsProfStart() {}
inline void MetricsProfStop() {}

// An address in the host's code.
inline int64_t GetProgramCounter() { return vnpu::ascendc::ProgramCounter(); }

inline void PrintTimeStamp([[maybe_unused]] uint32_t label) {
#ifdef ASCENDC_TIME_STAMP_ON
  vnpu::ascendc::Print("descId is %u, timeStamp is %ld.\n", label, GetSystemCycle());
#endif
}

}  // namespace AscendC

namespace vnpu::ascendc::built_in {

VNPU_BUILT_IN void asc_prof_start() {}
VNPU_BUILT_IN void asc_prof_stop() {}
VNPU_BUILT_IN void asc_time_stamp(uint32_t label) { AscendC::PrintTimeStamp(label); }

}  // namespace vnpu::ascendc::built_in

#define PRELOAD(length) ::AscendC::ICachePreLoad(length)
#define TRACE_START(...) static_cast<void>(0)
#define TRACE_STOP(...) static_cast<void>(0)
