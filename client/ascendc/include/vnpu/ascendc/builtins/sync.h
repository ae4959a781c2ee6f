// The built-ins that order pipes and cores, and those of the caches.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/builtins/call.h"
#include "vnpu/ascendc/cross_core.h"
#include "vnpu/ascendc/sync.h"

namespace vnpu::ascendc::built_in {

VNPU_BUILT_IN void set_flag(pipe_t source, pipe_t destination, int id, Line line = {}) {
  PostFlag(SyncOp::kSet, source, destination, id, line);
}

VNPU_BUILT_IN void wait_flag(pipe_t source, pipe_t destination, int id, Line line = {}) {
  PostFlag(SyncOp::kWait, source, destination, id, line);
}

VNPU_BUILT_IN void pipe_barrier(pipe_t pipe, Line line = {}) { PostBarrier(pipe, line); }

// Bits 4 and 5 of the message are the mode, and bits 8 to 11 the id.
VNPU_BUILT_IN void ffts_cross_core_sync(pipe_t pipe, uint64_t message, Line line = {}) {
  PostCrossCoreFlag(CounterOp::kSet, message >> 4 & 3, pipe, message >> 8 & 15, line);
}

VNPU_BUILT_IN void wait_flag_dev(int id, Line line = {}) {
  PostCrossCoreFlag(CounterOp::kWait, 0, PIPE_S, id, line);
}

enum mem_dsb_t : uint8_t { DSB_ALL, DSB_DDR, DSB_UB, DSB_SEQ };

VNPU_BUILT_IN void dsb(mem_dsb_t memory, Line line = {}) {
  PostScalarFence(static_cast<AscendC::MemDsbT>(memory), line);
}

enum cache_line_t : uint8_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum dcci_dst_t : uint8_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

VNPU_BUILT_IN void dcci(const volatile void* address, uint64_t lines,
                        uint64_t memory = CACHELINE_ALL, Line line = {}) {
  if (memory == CACHELINE_UB) return;  // Nothing of UB is cached.
  PostCacheFlush(
      lines == ENTIRE_DATA_CACHE ? Operand() : GlobalOperand(address, DataType::kUint8, line),
      line);
}

// These two go past the scalar cache.
template <typename T>
T ld_dev(const volatile T* address, int16_t byte_offset, Line line = {}) {
  return FromBits<T>(
      ReadScalar(GlobalOperand(address, DataTypeOf<T>(), line, byte_offset), line, Cache::kBypass));
}

template <typename T>
void st_dev(std::common_type_t<T> value, volatile T* address, int16_t byte_offset, Line line = {}) {
  WriteScalar(GlobalOperand(address, DataTypeOf<T>(), line, byte_offset), BitsOf(value), line,
              Cache::kBypass);
}

// Hints about speed, which change no value. A preload is over at once.
VNPU_BUILT_IN void dc_preload(const volatile void* /*address*/, int64_t /*offset*/) {}
VNPU_BUILT_IN void preload(const void* /*code*/, int64_t /*length*/ = 1) {}
VNPU_BUILT_IN void icache_preload(int64_t /*length*/) {}
VNPU_BUILT_IN int64_t get_icache_prl_st() { return 0; }

}  // namespace vnpu::ascendc::built_in
