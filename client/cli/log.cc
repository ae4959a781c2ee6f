#include "client/cli/log.h"

#include <grpc/support/log.h>
#include <poll.h>
#include <spdlog/sinks/dist_sink.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include "client/lib/terminal.h"
#include "common/base/text.h"

namespace vnpu::cli {
namespace {

// With its prefix, less than the page that a pipe is sure to take once it has room.
constexpr size_t kMaxLineBytes = 3000;

bool HasRoom(int descriptor) {
  pollfd wanted{.fd = descriptor, .events = POLLOUT};
  return poll(&wanted, 1, 0) == 1 && wanted.revents == POLLOUT;
}

class DroppingSink : public spdlog::sinks::dist_sink_mt {
 protected:
  void sink_it_(const spdlog::details::log_msg& message) override {
    if (dropped_ > 0 && HasRoom(STDERR_FILENO)) {
      const std::string note =
          "the log was not being read, and lost " + Counted(std::exchange(dropped_, 0), "line");
      dist_sink::sink_it_({message.logger_name, spdlog::level::warn, note});
    }
    if (HasRoom(STDERR_FILENO)) return dist_sink::sink_it_(message);
    ++dropped_;
  }

 private:
  uint64_t dropped_ = 0;
};

void LogForGrpc(gpr_log_func_args* entry) {
  spdlog::log(entry->severity == GPR_LOG_SEVERITY_ERROR ? spdlog::level::warn : spdlog::level::info,
              "gRPC: {}", Printable(entry->message, kMaxLineBytes));
}

}  // namespace

void SetUpLog(const std::string& level) {
  const auto colour = WantsColour(stderr) ? spdlog::color_mode::always : spdlog::color_mode::never;
  const auto sink = std::make_shared<DroppingSink>();
  sink->add_sink(std::make_shared<spdlog::sinks::stderr_color_sink_mt>(colour));
  spdlog::set_default_logger(std::make_shared<spdlog::logger>("vnpu", sink));
  spdlog::set_pattern("%Y-%m-%dT%H:%M:%S.%e%z %^%l%$ %v");
  spdlog::set_level(spdlog::level::from_str(level));
  gpr_set_log_function(LogForGrpc);
}

void Log(LogLevel level, const std::string& line) {
  constexpr spdlog::level::level_enum kLevels[] = {spdlog::level::debug, spdlog::level::info,
                                                   spdlog::level::warn};
  spdlog::log(kLevels[static_cast<int>(level)], "{}", line);
}

void LogAlways(const std::string& line) {
  const auto logger = spdlog::default_logger()->clone("always");
  logger->set_level(spdlog::level::warn);
  logger->warn("{}", line);
}

}  // namespace vnpu::cli
