// Findings about the host's own code, which the server cannot see.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "vnpu/ascendc/runtime.h"
#include "vnpu/detail/finding_kind.h"
#include "vnpu/report.h"
#include "vnpu/v1/report.pb.h"

namespace vnpu::ascendc {

// Where the host made a call. Few are ever reported, so line tables are read only then.
class HostCall {
 public:
  static HostCall Here();
  explicit HostCall(Line line);

  // Without a line if the program has no line tables.
  v1::FindingSite Site() const;

 private:
  HostCall() = default;

  std::vector<uintptr_t> stack_;
  std::string file_;
  uint32_t line_ = 0;
};

// Collects them, and folds them as a launch does.
class HostFindings {
 public:
  // VNPU_ALLOW may make an error a warning.
  void Add(FindingKind kind, bool is_error, v1::Finding finding);
  bool empty() const { return report_.findings().empty(); }
  // With the baseline applied.
  Report Take();

 private:
  v1::Report report_;
};

// Names them as the server does, and returns the name: "gm#2[0:256)".
std::string SetBytes(v1::Finding& finding, uint32_t allocation, int64_t begin, int64_t end);

}  // namespace vnpu::ascendc
