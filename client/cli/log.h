// The server's log, on stderr. Writing to it never blocks: while nobody reads, lines are dropped.
#pragma once

#include <string>

#include "server/service/options.h"

namespace vnpu::cli {

// Takes over gRPC's log too. `level` is as spdlog names them.
void SetUpLog(const std::string& level);
void Log(LogLevel level, const std::string& line);
// A warning that no log level hides.
void LogAlways(const std::string& line);

}  // namespace vnpu::cli
