// The subcommands, apart from how their flags are spelled. Each returns the exit status or throws.
#pragma once

#include <string>

#include "client/lib/exit_status.h"
#include "client/script/parser.h"
#include "client/script/player.h"
#include "server/grpc/server.h"
#include "vnpu/options.h"

namespace vnpu::cli {

inline constexpr char kDefaultAddress[] = "127.0.0.1:50051";

struct ServeCommand {
  ServerOptions server{.listen = kDefaultAddress};
  bool no_auth = false;
  std::string log_level = "info";
  std::string metrics_listen;
};
int Serve(ServeCommand command);

struct RunCommand {
  std::string file;
  bool json = false;
  ConnectOptions connect;
  RunOptions run;
  LaunchOptions launch;
  script::Overrides overrides;
  script::ScriptLimits limits;
};
int Run(const RunCommand& command);

struct ReplayCommand {
  std::string file;
  bool json = false;
  RunOptions run;        // For its page and its trace.
  LaunchOptions launch;  // For its checks and its schedule.
  Limits limits;
};
int Replay(const ReplayCommand& command);

struct StatusCommand {
  ConnectOptions connect;
  std::string device;
  bool json = false;
  bool watch = false;
};
int Status(const StatusCommand& command);

struct FreeCommand {
  ConnectOptions connect;
  std::string device;
};
int Free(const FreeCommand& command);

int Health(const ConnectOptions& options);

}  // namespace vnpu::cli
