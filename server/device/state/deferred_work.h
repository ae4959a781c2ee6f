#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>

#include "server/check/access.h"
#include "server/compute/pool.h"
#include "server/device/state/global_memory.h"

namespace vnpu::device {

// The instructions of a launch that have been checked, but whose bytes a pool has yet to change.
//
// Bytes end up just as if each had been carried out at once. A core's jobs keep their order, and
// whoever else is to touch their bytes must await them first, before the shadow memory learns of
// it: in GM, the shadow tells which jobs those are.
class DeferredWork {
 public:
  // With no pool, nothing is ever deferred.
  explicit DeferredWork(std::shared_ptr<compute::Pool> pool) : pool_(std::move(pool)) {}

  bool empty() const { return cores_.empty(); }
  // Whether an instruction that touches so many bytes of the core's memories is worth deferring.
  bool Wants(int core, int64_t bytes) const {
    return pool_ && (bytes >= pool_->grain().job || (!empty() && cores_.contains(core)));
  }
  // `cost` is in the pool's measure.
  void Add(const check::Stamp& stamp, const Instruction& instruction,
           const compute::Buffers& buffers, int64_t cost, compute::Registers& registers);

  // For a core's memories and registers.
  void AwaitCore(int core) {
    if (!empty()) FinishCore(core);
  }
  // For bytes of GM. The jobs of the core `except` are not awaited.
  void AwaitGm(Storage& region, check::Range range, bool to_write, int except = -1) {
    if (!empty() && (to_write || region.shadow.may_have_writes())) {
      FinishUsers(region, range, to_write, except);
    }
  }
  void AwaitAll();

 private:
  struct GmJob {
    check::Lane lane;
    check::Tick tick;
    uint64_t number;
  };
  struct CoreJobs {
    CoreJobs(compute::Pool& pool, compute::Registers& registers) : queue(pool, registers) {}

    compute::Queue queue;
    std::deque<GmJob> in_gm;  // Those that touch GM, unless they are known to be done.
  };

  void FinishCore(int core);
  void FinishUsers(Storage& region, check::Range range, bool to_write, int except);
  // And all earlier jobs of its pipe, since the shadow keeps only a line's latest access.
  void Finish(const check::Stamp& stamp);

  const std::shared_ptr<compute::Pool> pool_;
  std::map<int, CoreJobs> cores_;
};

}  // namespace vnpu::device
