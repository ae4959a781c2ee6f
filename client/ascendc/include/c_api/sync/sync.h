// The C API's calls that order pipes and cores.
#pragma once

#include "vnpu/ascendc/builtins/c_api.h"

namespace vnpu::ascendc::built_in {

VNPU_BUILT_IN void asc_sync_notify(pipe_t source, pipe_t destination, int id, Line line = {}) {
  set_flag(source, destination, id, line);
}
VNPU_BUILT_IN void asc_sync_wait(pipe_t source, pipe_t destination, int id, Line line = {}) {
  wait_flag(source, destination, id, line);
}

VNPU_BUILT_IN void asc_sync_pipe(pipe_t pipe, Line line = {}) { pipe_barrier(pipe, line); }
VNPU_BUILT_IN void asc_sync(Line line = {}) { pipe_barrier(PIPE_ALL, line); }
VNPU_BUILT_IN void asc_sync_vec(Line line = {}) { pipe_barrier(PIPE_ALL, line); }
VNPU_BUILT_IN void asc_sync_data_barrier(mem_dsb_t memory, Line line = {}) { dsb(memory, line); }

// The scalar unit waits for the pipe, and so does all that it issues afterwards.
#define VNPU_AWAIT(name, pipe)                      \
  VNPU_BUILT_IN void name(int id, Line line = {}) { \
    set_flag(pipe, PIPE_S, id, line);               \
    wait_flag(pipe, PIPE_S, id, line);              \
  }
VNPU_AWAIT(asc_sync_mte2, PIPE_MTE2)
VNPU_AWAIT(asc_sync_mte3, PIPE_MTE3)
#undef VNPU_AWAIT

// Between a cube core and its vector cores, which is mode 2 of the cross-core flags.
VNPU_BUILT_IN void asc_sync_block_arrive(pipe_t pipe, int id, Line line = {}) {
  PostCrossCoreFlag(CounterOp::kSet, 2, pipe, id, line);
}
VNPU_BUILT_IN void asc_sync_block_wait(pipe_t pipe, int id, Line line = {}) {
  PostCrossCoreFlag(CounterOp::kWait, 2, pipe, id, line);
}

}  // namespace vnpu::ascendc::built_in
