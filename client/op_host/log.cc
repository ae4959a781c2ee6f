#include "vnpu/op_host/log.h"

#include <cstdarg>
#include <cstdio>
#include <cstdlib>

namespace vnpu::op_host {

bool Logs(LogLevel level) {
  const char* least = std::getenv("ASCEND_GLOBAL_LOG_LEVEL");
  // Errors are what explains a failure, so nothing turns them off.
  return level == LogLevel::kError ||
         (least != nullptr && *least != '\0' && *least - '0' <= static_cast<int>(level));
}

void Log(LogLevel level, const char* file, int line, const char* format, ...) {
  static constexpr const char* kLevels[] = {"debug", "info", "warning", "error"};
  std::fprintf(stderr, "%s:%d: %s: ", file, line, kLevels[static_cast<int>(level)]);
  va_list arguments;
  va_start(arguments, format);
  std::vfprintf(stderr, format, arguments);
  va_end(arguments);
  std::fputc('\n', stderr);
}

}  // namespace vnpu::op_host
