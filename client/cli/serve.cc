#include <arpa/inet.h>
#include <fmt/core.h>
#include <sys/resource.h>

#include <csignal>
#include <optional>
#include <random>

#include "client/cli/commands.h"
#include "client/cli/log.h"
#include "client/cli/output.h"
#include "client/lib/channel.h"
#include "server/grpc/metrics/metrics.h"

namespace vnpu::cli {
namespace {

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

// Each client takes one, and the usual soft limit is only 1,024.
void AllowAllDescriptors() {
  rlimit descriptors{};
  getrlimit(RLIMIT_NOFILE, &descriptors);
  descriptors.rlim_cur = descriptors.rlim_max;
  setrlimit(RLIMIT_NOFILE, &descriptors);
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
  const bool exposed = !IsLoopback(Address::Parse("--listen", options.listen).host);
  std::optional<Address> metrics_address;
  if (!command.metrics_listen.empty()) {
    metrics_address = Address::Parse("--metrics-listen", command.metrics_listen);
  }
  if (command.no_auth) options.token.clear();
  CheckToken(options.token);
  const bool make_up_token = exposed && !command.no_auth && options.token.empty();
  if (make_up_token) options.token = MakeUpToken();

  std::signal(SIGPIPE, SIG_IGN);  // Whoever reads the log may leave before we do.
  const sigset_t stop_signals = BlockStopSignals();
  AllowAllDescriptors();
  SetUpLog(command.log_level);
  options.service.log = Log;
  Server server(options);
  std::optional<MetricsEndpoint> metrics;
  std::string banner = fmt::format("listening on {}\n", server.address());
  if (metrics_address) {
    metrics.emplace(*metrics_address, server.stats(), *options.service.limits.memory);
    banner += fmt::format("metrics on {}\n", metrics->address().Text());
  }
  if (make_up_token)
    LogAlways("no token was given, so clients need this one: VNPU_TOKEN=" + options.token);
  if (exposed && command.no_auth) {
    Log(LogLevel::kWarning,
        fmt::format("--no-auth: anyone who can reach {} can use this server", server.address()));
  }
  Print(banner);
  int received = 0;
  sigwait(&stop_signals, &received);
  return kClean;
}

}  // namespace vnpu::cli
