#include <arpa/inet.h>
#include <fmt/core.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <charconv>
#include <csignal>
#include <optional>
#include <random>

#include "client/cli/commands.h"
#include "client/cli/output.h"
#include "client/lib/terminal.h"
#include "common/base/text.h"
#include "server/grpc/metrics/metrics.h"

namespace vnpu::cli {
namespace {

struct Address {
  std::string host;
  uint16_t port = 0;
};

Address ParseAddress(std::string_view flag, std::string_view text) {
  const size_t colon = text.rfind(':');
  if (colon != std::string_view::npos && colon > 0) {
    Address address{std::string(text.substr(0, colon))};
    const auto [end, error] = std::from_chars(text.begin() + colon + 1, text.end(), address.port);
    if (error == std::errc() && end == text.end()) return address;
  }
  throw InvalidArgument(fmt::format("{} is '{}', but must be HOST:PORT, such as {}", flag,
                                    Printable(text), kDefaultAddress));
}

// A name other than localhost may resolve to anything, so it does not count.
bool IsLoopback(const std::string& host) {
  in_addr ipv4{};
  if (inet_pton(AF_INET, host.c_str(), &ipv4) == 1) return ntohl(ipv4.s_addr) >> 24 == 127;
  return host == "localhost" || host == "[::1]";
}

std::string MakeUpToken() {
  std::random_device random("/dev/urandom");
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

void SetUpLog(const std::string& level) {
  const auto colour = WantsColour(stderr) ? spdlog::color_mode::always : spdlog::color_mode::never;
  spdlog::set_default_logger(spdlog::stderr_color_mt("vnpu", colour));
  spdlog::set_pattern("%Y-%m-%dT%H:%M:%S.%e%z %^%l%$ %v");
  spdlog::set_level(spdlog::level::from_str(level));
}

void Log(LogLevel level, const std::string& line) {
  constexpr spdlog::level::level_enum kLevels[] = {spdlog::level::debug, spdlog::level::info,
                                                   spdlog::level::warn};
  spdlog::log(kLevels[static_cast<int>(level)], "{}", line);
}

// Nobody could use the server without this line, so no log level hides it.
void LogToken(const std::string& token) {
  const auto logger = spdlog::default_logger()->clone("token");
  logger->set_level(spdlog::level::warn);
  logger->warn("no token was given, so clients need this one: VNPU_TOKEN={}", token);
}

// Threads that start later inherit the mask, which leaves the signals to sigwait.
sigset_t BlockStopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

}  // namespace

int Serve(ServeCommand command) {
  ServerOptions& options = command.server;
  const bool exposed = !IsLoopback(ParseAddress("--listen", options.listen).host);
  std::optional<Address> metrics_address;
  if (!command.metrics_listen.empty()) {
    metrics_address = ParseAddress("--metrics-listen", command.metrics_listen);
  }
  if (command.no_auth) options.token.clear();
  const bool make_up_token = exposed && !command.no_auth && options.token.empty();
  if (make_up_token) options.token = MakeUpToken();

  std::signal(SIGPIPE, SIG_IGN);  // Whoever reads the log may leave before we do.
  const sigset_t stop_signals = BlockStopSignals();
  SetUpLog(command.log_level);
  options.service.log = Log;
  Server server(options);
  std::optional<MetricsEndpoint> metrics;
  std::string banner = fmt::format("listening on {}\n", server.address());
  if (metrics_address) {
    metrics.emplace(metrics_address->host, metrics_address->port, server.stats());
    banner += fmt::format("metrics on {}:{}\n", metrics_address->host, metrics->port());
  }
  if (make_up_token) LogToken(options.token);
  if (exposed && command.no_auth) {
    spdlog::warn("--no-auth: anyone who can reach {} can use this server", server.address());
  }
  Print(banner);
  int received = 0;
  sigwait(&stop_signals, &received);
  return kClean;
}

}  // namespace vnpu::cli
