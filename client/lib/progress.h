#pragma once

#include <string>
#include <thread>

#include "vnpu/connection.h"

namespace vnpu {

// While it lives, keeps a line about a device's launch on stderr: only on a terminal, and only
// after the first second. The line is gone when it is destroyed.
class ProgressLine {
 public:
  ProgressLine(const Connection& connection, const std::string& device);

 private:
  std::jthread thread_;
};

}  // namespace vnpu
