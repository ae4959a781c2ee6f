#pragma once

#include <mutex>

#include "client/ascendc/support/problem.h"
#include "vnpu/report.h"

namespace vnpu::ascendc {

// Keeps VNPU_REPORT and `vnpu exec` up to date for a process that prints its own findings and picks
// its own exit status. Any thread may call. Calls throw InvalidArgument for a bad VNPU_REPORT.
class Reporter {
 public:
  // It starts off.
  void Switch(bool on);
  void Add(const Report& report);
  void Add(const Problem& problem);
  void Finish();

 private:
  std::mutex mutex_;
  bool on_ = false;
  bool was_on_ = false;
  bool failed_ = false;
  Report findings_;
};

}  // namespace vnpu::ascendc
