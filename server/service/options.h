#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>

#include "server/device/state/limits.h"

namespace vnpu {

enum class LogLevel : uint8_t { kDebug, kInfo, kWarning };

struct ServiceOptions {
  // The device named "default", and its open launch.
  std::string chip;
  std::string kernel;
  int blocks = 8;

  // For clients and launches that choose none. Zero: for ever.
  std::chrono::nanoseconds lease = std::chrono::seconds(5);
  std::chrono::nanoseconds launch_timeout = std::chrono::seconds(30);
  // A device goes after this long with no call, stream or progress. Zero: never.
  std::chrono::nanoseconds idle_expiry = std::chrono::minutes(10);

  Limits limits;
  // Gets each line of the log, on any thread, and must not block. Null: there is no log.
  std::function<void(LogLevel, const std::string& line)> log;
};

}  // namespace vnpu
