#pragma once

#include <cstdint>
#include <map>

#include "client/ascendc/host/host_findings.h"
#include "client/ascendc/host/task.h"

namespace vnpu::ascendc {

// Finds GM that is never freed, and GM that is never used.
class LeakCheck {
 public:
  explicit LeakCheck(HostFindings& findings) : findings_(findings) {}

  void Allocated(uint32_t allocation, int64_t bytes, HostCall call);
  void Add(const Task& task);
  // A device would use the bytes before `end`, even if nothing here touches them.
  void AssumeUsed(uint32_t allocation, int64_t end);
  // For a launch whose accesses are not all known.
  void AssumeAllUsed();
  void Freed(uint32_t allocation);
  // Reports all that is still allocated.
  void Finish();

 private:
  struct Block {
    int64_t bytes;
    HostCall call;
    bool used = false;  // A kernel touched it, or a copy read it.
    int64_t reached = 0;
  };

  void ReportIfUnused(uint32_t allocation, const Block& block);

  HostFindings& findings_;
  std::map<uint32_t, Block> blocks_;
  uint32_t launch_ = 0;
};

}  // namespace vnpu::ascendc
