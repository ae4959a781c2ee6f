// A launch, a copy, a fill or a free: one thing that the host has done to GM.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "client/ascendc/host/host_findings.h"
#include "server/check/access.h"
#include "vnpu/tensor.h"
#include "vnpu/v1/report.pb.h"

namespace vnpu::ascendc {

struct Task {
  enum class Kind : uint8_t { kLaunch, kCopy, kFill, kFree };

  struct Access {
    uint32_t allocation;
    check::Mode mode;                  // kRead, kWrite or kAtomic.
    std::vector<check::Range> ranges;  // Ascending and apart.
    std::optional<v1::FindingSite> kernel_site;
  };

  void Add(const Tensor& bytes, check::Mode mode);
  void Add(const v1::Footprint& footprint);

  Kind kind;
  HostCall call;
  std::string kernel;
  uint32_t launch = 0;  // The latest so far.
  std::vector<Access> accesses;
  const void* host_destination = nullptr;  // Of a copy from GM.
};

}  // namespace vnpu::ascendc
