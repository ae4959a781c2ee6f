// The parts of the check `leak` that need no Ascend C runtime.
#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "vnpu/call_options.h"
#include "vnpu/options.h"
#include "vnpu/report.h"
#include "vnpu/tensor.h"

namespace vnpu {

// A host makes this check itself, so this takes it out of what the server will get.
bool TakeLeakCheck(LaunchOptions& options);

// Finds the allocations that no launch touches.
class UnusedAllocations {
 public:
  // The launch must have asked for its footprint.
  void NoteLaunch(const Report& report);
  void NoteUse(const Tensor& tensor) { used_.insert(tensor.allocation); }
  // Empty if it was used, or may have been.
  Report Judge(const Tensor& allocation, const std::string& name, const Where& declared) const;

 private:
  std::set<uint32_t> used_;
  bool knows_all_ = true;
};

}  // namespace vnpu
