// The command line's flags. CLI11 is slow to compile, so no other file includes it.
#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <limits>
#include <string>
#include <vector>

#include "client/cc/driver.h"
#include "client/cli/commands.h"
#include "client/cli/convert.h"
#include "client/exec/exec.h"
#include "common/base/duration.h"
#include "common/base/text.h"
#include "common/isa/chip.h"
#include "common/isa/names.h"
#include "server/service/system_memory.h"

namespace vnpu::cli {
namespace {

constexpr char kExitStatuses[] =
    "Exit status: 0 no error finding; 1 an error finding; 2 bad usage or input;\n"
    "3 the server could not be reached, refused us or was lost.";

CLI::Validator Must(const std::string& be, const std::function<bool(const std::string&)>& test) {
  return {[=](const std::string& text) {
            return test(text) ? "" : fmt::format("'{}' must be {}", Printable(text, 80), be);
          },
          ""};
}

// In decimal, where CLI11 would read 010 as 8.
CLI::Validator Whole(uint64_t least, uint64_t most = std::numeric_limits<int>::max()) {
  return {[=](std::string& text) {
            uint64_t value = 0;
            const char* end = text.data() + text.size();
            const auto parsed = std::from_chars(text.data(), end, value);
            if (parsed.ec != std::errc() || parsed.ptr != end || value < least || value > most) {
              return fmt::format("'{}' must be a whole number from {} to {}", Printable(text, 80),
                                 least, most);
            }
            text = std::to_string(value);
            return std::string();
          },
          ""};
}

CLI::Validator IsDuration() {
  return Must(std::string(kDurationForms),
              [](const std::string& text) { return ParseDuration(text).has_value(); });
}

CLI::Validator OneOf(const std::vector<std::string>& words) {
  return CLI::IsMember(words, CLI::ignore_case).description("");
}

std::vector<std::string> ChipNames() {
  std::vector<std::string> names;
  for (const Chip& chip : Chips()) names.emplace_back(chip.name);
  return names;
}

// A flag that sets its variable, so that the two mean the same and only options.h reads either.
CLI::Option* AddSetting(CLI::App& app, const std::string& flag, const std::string& type,
                        const char* variable, const std::string& help) {
  const auto set = [variable](const std::string& value) { setenv(variable, value.c_str(), 1); };
  return app.add_option_function<std::string>(flag, set, fmt::format("{} [{}]", help, variable))
      ->type_name(type);
}

// The same for a list: the flag can be repeated, and adds to the variable.
CLI::Option* AddListSetting(CLI::App& app, const std::string& flag, const std::string& type,
                            const char* variable, const std::string& help) {
  const auto add = [variable](const std::string& items) {
    const char* before = std::getenv(variable);
    setenv(variable, fmt::format("{},{}", before == nullptr ? "" : before, items).c_str(), 1);
  };
  return app.add_option_function<std::string>(flag, add, fmt::format("{} [{}]", help, variable))
      ->type_name(type)
      ->delimiter(',')
      ->join(',');
}

CLI::Option* AddDuration(CLI::App& app, const std::string& flag, Duration& value,
                         const std::string& help) {
  const auto set = [&value](const std::string& text) { value = ParseDuration(text).value(); };
  return app.add_option_function<std::string>(flag, set, help)
      ->type_name("DURATION")
      ->check(IsDuration())
      ->default_str(fmt::format("{}s", value / std::chrono::seconds(1)));
}

constexpr uint64_t kLargestSize = uint64_t{1} << 50;

CLI::Option* AsSize(CLI::Option* option, int64_t by_default, uint64_t most = kLargestSize) {
  const bool in_gib = by_default >> 30 > 0 && by_default % (1 << 30) == 0;
  // Transforms run from the last to the first.
  return option->type_name("SIZE")
      ->transform(Whole(1, most))
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/false).description(""))
      ->default_str(fmt::format("{}{}iB", by_default >> (in_gib ? 30 : 20), in_gib ? "G" : "M"));
}

CLI::Option* AddSize(CLI::App& app, const std::string& flag, int64_t& bytes,
                     const std::string& help, uint64_t most = kLargestSize) {
  return AsSize(app.add_option(flag, bytes, help), bytes, most);
}

template <typename Integer>
CLI::Option* AddCount(CLI::App& app, const std::string& flag, Integer& count,
                      const std::string& help, uint64_t most = std::numeric_limits<int>::max()) {
  return app.add_option(flag, count, help)
      ->type_name("N")
      ->transform(Whole(1, most))
      ->capture_default_str();
}

void AddConnectionFlags(CLI::App& app, const std::string& without_server) {
  app.option_defaults()->group("Connection");
  AddSetting(app, "--server", "HOST:PORT", "VNPU_SERVER", "Default: " + without_server);
  AddSetting(app, "--token", "TOKEN", "VNPU_TOKEN", "The server's token");
  AddSetting(app, "--tls-ca", "FILE", "VNPU_TLS_CA", "Use TLS, and trust this authority");
  AddSetting(app, "--tls-cert", "FILE", "VNPU_TLS_CERT", "Our certificate, for mutual TLS");
  AddSetting(app, "--tls-key", "FILE", "VNPU_TLS_KEY", "Its key");
  AddSetting(app, "--connect-timeout", "DURATION", "VNPU_CONNECT_TIMEOUT",
             "Wait this long for the server; default 5s")
      ->check(IsDuration());
}

ConnectOptions ConnectOptionsOrDefault() {
  ConnectOptions options = ConnectOptions::FromEnvironment();
  if (options.server.empty()) options.server = kDefaultAddress;
  return options;
}

// Those that a replay has too.
void AddDeviceLimitFlags(CLI::App& app, Limits& limits) {
  app.option_defaults()->group("Limits");
  limits.memory = std::make_shared<MemoryBudget>(DefaultMemoryBudget());
  const auto set_budget = [&limits](int64_t bytes) {
    limits.memory = std::make_shared<MemoryBudget>(bytes);
  };
  AsSize(app.add_option_function<int64_t>("--max-memory", set_budget,
                                          "GM, checks and recordings of all devices together"),
         limits.memory->limit());
  AddSize(app, "--max-device-gm", limits.device_gm_bytes, "GM of one device");
  AddSize(app, "--max-total-gm", limits.total_gm_bytes, "GM of all devices and replays");
  AddCount(app, "--max-allocations", limits.allocations, "Allocations on one device");
  AddCount(app, "--max-blocks", limits.blocks, "Blocks of one launch");
  AddCount(app, "--max-cores", limits.cores, "Blocks that run at once");
  AddCount(app, "--max-queue-depth", limits.queue_depth, "Depth of a pipe's queue");
  AddCount(app, "--max-sites", limits.sites, "Source lines in one launch");
  AddCount(app, "--max-checked-ranges", limits.checked_ranges,
           "Ranges of bytes that the checker remembers for one launch");
  AddSize(app, "--max-recording-size", limits.recording_bytes, "One device's recording");
}

void AddLimitFlags(CLI::App& app, Limits& limits) {
  AddDeviceLimitFlags(app, limits);
  AddSize(app, "--max-total-recording-size", limits.total_recording_bytes, "All recordings");
  AddCount(app, "--max-devices", limits.devices, "Devices");
  AddCount(app, "--max-ranks", limits.ranks, "Ranks of one run");
  AddCount(app, "--max-parked-calls", limits.parked_calls, "Waiting calls on one device");
  AddSize(app, "--max-message-size", limits.message_bytes, "One gRPC message",
          std::numeric_limits<int>::max());
  AddCount(app, "--max-findings", limits.findings, "Findings kept for one launch");
}

// Each Add*Command defines a subcommand's flags, and returns what runs it once they are parsed.
using Action = std::function<int()>;

Action AddServeCommand(CLI::App& app) {
  const auto command = std::make_shared<ServeCommand>();
  ServerOptions& server = command->server;
  app.add_option("--listen", server.listen, "Port 0 picks a free one")
      ->type_name("HOST:PORT")
      ->capture_default_str();
  AddDuration(app, "--lease", server.service.lease, "For clients that choose none; 0: for ever");
  AddDuration(app, "--launch-timeout", server.service.launch_timeout,
              "For launches that choose none; 0: for ever");
  AddDuration(app, "--idle-expiry", server.service.idle_expiry, "Drop an unused device; 0: never");
  app.add_option("--log-level", command->log_level, "debug, info (default), warn, error or off")
      ->type_name("LEVEL")
      ->transform(OneOf({"debug", "info", "warn", "warning", "error", "off"}));
  app.add_option("--metrics-listen", command->metrics_listen, "Serve /metrics for Prometheus")
      ->type_name("HOST:PORT");

  app.option_defaults()->group("The device named \"default\"");
  AddSetting(app, "--chip", "CHIP", "VNPU_CHIP", "Default: a2")->transform(OneOf(ChipNames()));
  AddCount(app, "--blocks", server.service.blocks, "Blocks of its open launch");
  app.add_option("--kernel", server.service.kernel, "aiv (default), aic, mix1:1 or mix1:2")
      ->type_name("TYPE")
      ->transform(OneOf({"aiv", "aic", "mix1:1", "mix1:2"}));

  app.option_defaults()->group("Access");
  CLI::Option* token = AddSetting(app, "--token", "TOKEN", "VNPU_TOKEN",
                                  "Ask for it; off loopback, one is made up by default");
  app.add_flag("--no-auth", command->no_auth, "Ask for no token")->excludes(token);
  const auto add_pem = [&app](const std::string& flag, std::string& path, const std::string& help) {
    return app.add_option(flag, path, help)->type_name("FILE");
  };
  CLI::Option* certificate = add_pem("--tls-cert", server.tls_cert, "Serve TLS with it");
  certificate->needs(add_pem("--tls-key", server.tls_key, "Its key")->needs(certificate));
  add_pem("--tls-client-ca", server.tls_client_ca, "Admit only clients that it certified")
      ->needs(certificate);

  AddLimitFlags(app, server.service.limits);
  return [command] {
    command->server.token = ConnectOptions::FromEnvironment().token;
    command->server.service.chip = RunOptions::FromEnvironment().chip;
    return Serve(*command);
  };
}

void AddCheckFlags(CLI::App& app) {
  app.option_defaults()->group("Checks");
  AddListSetting(app, "--allow", "KIND[@FILE:LINE]", "VNPU_ALLOW", "Make a finding a warning")
      ->check(Must("one of " + AllNames<FindingKind>(), [](const std::string& text) {
        return Parse<FindingKind>(text.substr(0, text.find('@'))).has_value();
      }));
  AddSetting(app, "--baseline", "FILE", "VNPU_BASELINE", "Make its findings warnings");
  AddListSetting(app, "--check", "CHECK", "VNPU_CHECK",
                 "Also check: uninit, redundant, leak, strict")
      ->transform(OneOf({"uninit", "redundant", "leak", "strict"}));
  AddSetting(app, "--schedule", "POLICY", "VNPU_SCHEDULE", "eager (default), lazy or random")
      ->transform(OneOf({"eager", "lazy", "random"}));
  AddSetting(app, "--seed", "N", "VNPU_SEED", "Repeat exactly the schedule of this seed")
      ->transform(Whole(0, std::numeric_limits<uint64_t>::max()));
}

void AddOutputFlags(CLI::App& app, bool& json) {
  app.option_defaults()->group("Output");
  app.add_flag("--json", json, "Print the report as JSON, and nothing else");
  AddSetting(app, "--html", "FILE", "VNPU_HTML", "Write the run as a web page");
  AddSetting(app, "--trace", "FILE", "VNPU_TRACE", "Write the run for Perfetto");
}

Action AddRunCommand(CLI::App& app) {
  const auto command = std::make_shared<RunCommand>();
  script::Overrides& overrides = command->overrides;
  app.add_option("FILE", command->file, "A .npu script, or - for stdin")->required()->type_name("");
  app.add_option("--chip", overrides.chip,
                 "Instead of the script's; default a2, the 910B [VNPU_CHIP]")
      ->type_name("CHIP")
      ->transform(OneOf(ChipNames()));
  app.add_option("--cores", overrides.cores, "Blocks that fit at once [VNPU_CORES]")
      ->type_name("N")
      ->transform(Whole(0));
  app.add_option("--autosync", overrides.autosync, "Instead of the script's [VNPU_AUTOSYNC]")
      ->type_name("[on|off]");
  AddSetting(app, "--timeout", "DURATION", "VNPU_TIMEOUT",
             "Stop a launch that makes no progress; 0: never")
      ->check(IsDuration());
  AddSetting(app, "--queue-depth", "N", "VNPU_QUEUE_DEPTH", "Of each pipe; default 1024")
      ->transform(Whole(1));
  AddSize(app, "--max-script-size", command->limits.bytes, "Refuse a longer script");
  AddCount(app, "--max-nesting", command->limits.nesting, "Refuse deeper blocks or brackets",
           script::ScriptLimits::kMostNesting);
  AddCheckFlags(app);
  AddOutputFlags(app, command->json);
  AddSetting(app, "--record", "FILE", "VNPU_RECORD", "Write a recording of the run");
  AddConnectionFlags(app, "a server inside this process");
  AddSetting(app, "--lease", "DURATION", "VNPU_LEASE",
             "Outlast a link this long broken; default 5s")
      ->check(IsDuration());
  AddSetting(app, "--device", "NAME", "VNPU_DEVICE", "The device where the ranks meet");
  AddSetting(app, "--rank", "R", "VNPU_RANK", "This process's rank, from 0")->transform(Whole(0));
  AddSetting(app, "--ranks", "N", "VNPU_RANKS", "How many processes share the script's clients")
      ->transform(Whole(1));
  return [command] {
    command->connect = ConnectOptions::FromEnvironment();
    command->run = RunOptions::FromEnvironment();
    command->launch = LaunchOptions::FromEnvironment();
    return Run(*command);
  };
}

Action AddReplayCommand(CLI::App& app) {
  const auto command = std::make_shared<ReplayCommand>();
  app.add_option("FILE", command->file, "What --record wrote")->required()->type_name("");
  AddCheckFlags(app);
  AddOutputFlags(app, command->json);
  AddDeviceLimitFlags(app, command->limits);
  return [command] {
    command->run = RunOptions::FromEnvironment();
    command->launch = LaunchOptions::FromEnvironment();
    return Replay(*command);
  };
}

Action AddStatusCommand(CLI::App& app) {
  const auto command = std::make_shared<StatusCommand>();
  app.add_option("--device", command->device, "Show its pipes, flags and waits")
      ->type_name("NAME")
      ->envname("VNPU_DEVICE");
  app.add_flag("--json", command->json, "Print JSON");
  app.add_flag("--watch", command->watch, "Keep showing it as it changes");
  AddConnectionFlags(app, kDefaultAddress);
  return [command] {
    command->connect = ConnectOptionsOrDefault();
    return Status(*command);
  };
}

Action AddFreeCommand(CLI::App& app) {
  const auto command = std::make_shared<FreeCommand>();
  app.add_option("DEVICE,--device", command->device, "As 'vnpu status' lists it")
      ->type_name("NAME");
  AddConnectionFlags(app, kDefaultAddress);
  return [command] {
    command->connect = ConnectOptionsOrDefault();
    return Free(*command);
  };
}

Action AddHealthCommand(CLI::App& app) {
  AddConnectionFlags(app, kDefaultAddress);
  return [] { return Health(ConnectOptionsOrDefault()); };
}

std::shared_ptr<std::vector<std::string>> AddReportFiles(CLI::App& app) {
  auto files = std::make_shared<std::vector<std::string>>();
  app.add_option("REPORT", *files, "What --json or VNPU_REPORT wrote, or - for stdin")
      ->required()
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->type_name("");
  return files;
}

Action AddBaselineCommand(CLI::App& app) {
  return [files = AddReportFiles(app)] { return PrintBaseline(*files); };
}

Action AddSarifCommand(CLI::App& app) {
  return [files = AddReportFiles(app)] { return PrintSarif(*files, VNPU_VERSION); };
}

// Lets --autosync stand alone. CLI11 would take a file that follows it for its value.
void CompleteAutosync(std::vector<std::string>& args) {
  for (size_t i = 0; i < args.size() && args[i] != "--"; ++i) {
    const std::string next = i + 1 < args.size() ? args[i + 1] : "";
    const bool has_value = EqualIgnoringCase(next, "on") || EqualIgnoringCase(next, "off");
    if (args[i] == "--autosync" && !has_value) args[i] += "=on";
  }
}

// CLI11 would call all the arguments unexpected, and list them backwards.
void CheckCommand(const CLI::App& app, const std::string& word) {
  std::string names;
  for (const CLI::App* command : app.get_subcommands({})) {
    if (command->get_name() == word) return;
    names.append(names.empty() ? "" : ", ").append(command->get_name());
  }
  throw InvalidArgument(fmt::format("unknown command '{}'; the commands are {}\nSee 'vnpu --help'.",
                                    Printable(word, 80), names));
}

int Dispatch(std::vector<std::string> args) {
  // Their arguments are another program's, not CLI11's.
  if (!args.empty() && args[0] == "cc") return RunCompiler({args.begin() + 1, args.end()});
  if (!args.empty() && args[0] == "exec") return RunWithToolkit({args.begin() + 1, args.end()});

  CLI::App app("A shared virtual Ascend NPU that finds hangs and races.", "vnpu");
  app.set_version_flag("--version", "vnpu " VNPU_VERSION);
  app.footer(kExitStatuses);
  app.require_subcommand(0, 1);
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  app.get_formatter()->column_width(34);

  std::map<CLI::App*, Action> actions;
  const auto add = [&](const char* name, const char* help, Action (*define)(CLI::App&)) {
    CLI::App* subcommand = app.add_subcommand(name, help);
    actions[subcommand] = define(*subcommand);
  };
  add("run", "Play a script, and report what is wrong with it", AddRunCommand);
  add("replay", "Play a recording, with no clients and no source", AddReplayCommand);
  add("serve", "Serve devices to other processes and machines", AddServeCommand);
  add("status", "Show a server's devices, or who waits for whom on one", AddStatusCommand);
  add("free", "End whatever runs on a device, and free its name and memory", AddFreeCommand);
  add("health", "Exit with 0 if a server is serving; needs no token", AddHealthCommand);
  add("baseline", "Print a baseline that accepts the findings of reports", AddBaselineCommand);
  add("sarif", "Print reports as SARIF, for code review", AddSarifCommand);
  app.add_subcommand("cc", "Compile and link Ascend C source; takes g++'s arguments");
  app.add_subcommand("exec", "Run a build or its tests with vnpu as the vendor's toolkit");

  if (!args.empty() && !args[0].starts_with('-')) CheckCommand(app, args[0]);
  CompleteAutosync(args);
  std::ranges::reverse(args);  // As CLI11 wants them.
  try {
    app.parse(args);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    throw InvalidArgument(fmt::format("{}\nSee 'vnpu {}--help'.", error.what(),
                                      chosen.empty() ? "" : chosen[0]->get_name() + " "));
  }
  for (const auto& [subcommand, action] : actions) {
    if (subcommand->parsed()) return action();
  }
  fmt::print(stderr, "{}", app.help());
  return kBadInput;
}

int Fail(const std::string& prefix, const std::exception& error, int status) {
  std::fputs((prefix + PrintableLines(error.what()) + "\n").c_str(), stderr);
  return status;
}

}  // namespace
}  // namespace vnpu::cli

int main(int argc, char** argv) {
  using namespace vnpu::cli;
  try {
    return Dispatch({argv + 1, argv + argc});
  } catch (const vnpu::script::ScriptError& error) {
    return Fail("", error, vnpu::StatusFor(error.code()));
  } catch (const vnpu::Error& error) {
    return Fail("vnpu: ", error, vnpu::StatusFor(error.code()));
  } catch (const std::exception& error) {
    return Fail("vnpu: ", error, vnpu::kServerFailed);
  }
}
