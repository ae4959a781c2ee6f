#pragma once

#include <atomic>
#include <cstdint>
#include <map>

#include "server/check/range_set.h"
#include "server/device/state/global_memory.h"

namespace vnpu::device {

// GM as it was before a launch, for replays of that launch. It holds only the pages that the launch
// uses, each copied just before its first use, so its cost does not depend on the rest of GM.
class GmSnapshot final : public GmWatcher {
 public:
  // Must then watch `gm`. Both methods throw ResourceExhausted unless all of `gm` would fit.
  GmSnapshot(const GlobalMemory& gm, const Limits& limits, std::atomic<int64_t>& server_bytes);
  // `blank` must never have had an allocation.
  void Restore(GlobalMemory& blank) const;

  void WillUse(const Storage& allocation, check::Range range) override;

 private:
  struct Copied {
    check::RangeSet ranges;
    int64_t bytes = 0;
  };

  GlobalMemory copy_;
  std::map<uint32_t, Copied> copied_;  // By allocation.
};

}  // namespace vnpu::device
