#include "vnpu/options.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <fstream>
#include <limits>
#include <string_view>

#include "client/lib/environment.h"
#include "common/base/duration.h"
#include "common/base/text.h"
#include "common/isa/names.h"
#include "vnpu/error.h"

namespace vnpu {
namespace {

bool IsSet(const char* name) { return !Variable(name).empty(); }

[[noreturn]] void Reject(const char* name, std::string_view wanted) {
  throw InvalidArgument(
      fmt::format("{} is '{}', but must be {}", name, Printable(Variable(name), 80), wanted));
}

void Read(const char* name, std::string& value) {
  if (IsSet(name)) value = Variable(name);
}

template <typename Integer>
void ReadInteger(const char* name, Integer least, Integer& value) {
  const std::string_view text = Variable(name);
  if (text.empty()) return;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || value < least) {
    Reject(name,
           fmt::format("a whole number from {} to {}", least, std::numeric_limits<Integer>::max()));
  }
}

void Read(const char* name, Duration& value) {
  if (!IsSet(name)) return;
  const std::optional<Duration> duration = ParseDuration(Variable(name));
  if (!duration) Reject(name, kDurationForms);
  value = *duration;
}

void Read(const char* name, bool& value) {
  if (!IsSet(name)) return;
  constexpr Named<bool> kWords[] = {{true, "on"},   {true, "1"},  {true, "true"},   {true, "yes"},
                                    {false, "off"}, {false, "0"}, {false, "false"}, {false, "no"}};
  for (const auto& [meaning, word] : kWords) {
    if (EqualIgnoringCase(Variable(name), word)) {
      value = meaning;
      return;
    }
  }
  Reject(name, "on or off");
}

// Adds to `list`.
void Read(const char* name, std::vector<std::string>& list) {
  for (std::string_view rest = Variable(name); !rest.empty();) {
    const std::string_view item = rest.substr(0, rest.find(','));
    if (!Trimmed(item).empty()) list.emplace_back(Trimmed(item));
    rest.remove_prefix(std::min(item.size() + 1, rest.size()));
  }
}

// The values of those variables that are set, joined by dots.
std::string Joined(std::initializer_list<const char*> names) {
  std::string text;
  for (const char* name : names) {
    if (IsSet(name)) text.append(text.empty() ? "" : ".").append(Variable(name));
  }
  return text;
}

// A program that starts ranks, and the variables that it gives them.
struct Launcher {
  std::string_view name;
  const char* sign;  // Set only in a process that it started.
  const char* rank;
  const char* ranks;
  std::string (*job)();
};

// One launcher may start another, so those that tend to be the inner one come first.
constexpr Launcher kLaunchers[] = {
    // The run's id is "none" unless the user chose one.
    {"torchrun", "TORCHELASTIC_RUN_ID", "RANK", "WORLD_SIZE",
     [] { return Joined({"MASTER_ADDR", "MASTER_PORT", "TORCHELASTIC_RUN_ID"}); }},
    {"openmpi", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE",
     [] { return Joined({"PMIX_NAMESPACE"}); }},
    {"mpich", "PMI_SIZE", "PMI_RANK", "PMI_SIZE",
     [] { return Joined({"PMI_JOBID", "PMI_KVSNAME", "SLURM_JOB_ID", "SLURM_STEP_ID"}); }},
    // A batch script has SLURM_PROCID and SLURM_NTASKS too, although it runs only once.
    {"slurm", "SLURM_STEP_NUM_TASKS", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS",
     [] { return Joined({"SLURM_JOB_ID", "SLURM_STEP_ID"}); }},
    // A pod is not told how many there are. Its host name is JOB-INDEX.
    {"kubernetes", "JOB_COMPLETION_INDEX", "JOB_COMPLETION_INDEX", "VNPU_RANKS",
     [] {
       const std::string_view host = Variable("HOSTNAME");
       const std::string index = "-" + Joined({"JOB_COMPLETION_INDEX"});
       return std::string(host.ends_with(index) ? host.substr(0, host.size() - index.size()) : "");
     }},
};

std::string DeviceName(std::string_view launcher, std::string job) {
  constexpr size_t kLongestJob = 48;
  if (job.empty()) return job;  // The ranks then meet by their fingerprint.
  job.erase(0, job.size() - std::min(job.size(), kLongestJob));
  std::ranges::replace_if(job, [](unsigned char c) { return !std::isalnum(c) && c != '.'; }, '-');
  return fmt::format("{}-{}", launcher, job);
}

// The shell of `srun --pty` has the variables of task 0, although no other task runs our program.
bool IsInteractiveSrun(const Launcher& launcher) {
  // srun also sets MPICH's variables, and unlike mpiexec it adds PMI_JOBID.
  const bool is_srun = launcher.name == "slurm" || (launcher.name == "mpich" && IsSet("PMI_JOBID"));
  // The step of salloc's own shell.
  constexpr std::string_view kInteractiveStep = "4294967290";
  return is_srun && !IsSet("VNPU_RANKS") &&
         (IsSet("SLURM_PTY_PORT") || Variable("SLURM_STEP_ID") == kInteractiveStep);
}

void ReadLauncher(RunOptions& options) {
  for (const Launcher& launcher : kLaunchers) {
    if (!IsSet(launcher.sign) || !IsSet(launcher.rank) || IsInteractiveSrun(launcher)) continue;
    ReadInteger(IsSet("VNPU_RANKS") ? "VNPU_RANKS" : launcher.ranks, 1, options.ranks);
    if (options.ranks == 1) return;
    ReadInteger(launcher.rank, 0, options.rank);
    options.device = DeviceName(launcher.name, launcher.job());
    return;
  }
}

std::vector<std::string> ArgumentsOfProcess() {
  std::ifstream file("/proc/self/cmdline");
  std::vector<std::string> arguments;
  std::string word;
  std::getline(file, word, '\0');  // The program's path may differ from host to host.
  while (std::getline(file, word, '\0')) arguments.push_back(word);
  return arguments;
}

}  // namespace

ConnectOptions ConnectOptions::FromEnvironment() {
  ConnectOptions options;
  Read("VNPU_SERVER", options.server);
  Read("VNPU_TOKEN", options.token);
  Read("VNPU_TLS_CA", options.tls_ca);
  Read("VNPU_TLS_CERT", options.tls_cert);
  Read("VNPU_TLS_KEY", options.tls_key);
  Read("VNPU_CONNECT_TIMEOUT", options.connect_timeout);
  Read("VNPU_LEASE", options.lease);
  return options;
}

RunOptions RunOptions::FromEnvironment() {
  RunOptions options;
  if (!IsSet("VNPU_RANK")) ReadLauncher(options);
  Read("VNPU_DEVICE", options.device);
  Read("VNPU_CHIP", options.chip);
  ReadInteger("VNPU_CORES", 0, options.cores);
  ReadInteger("VNPU_RANK", 0, options.rank);
  ReadInteger("VNPU_RANKS", 1, options.ranks);
  Read("VNPU_RECORD", options.record_file);
  Read("VNPU_HTML", options.html_file);
  Read("VNPU_TRACE", options.trace_file);
  if (IsSet("VNPU_TIMEOUT")) Read("VNPU_TIMEOUT", options.timeout.emplace());
  // Read once, since every launch of a compiled kernel asks. Exit handlers may still do so.
  static const auto& arguments = *new std::vector(ArgumentsOfProcess());
  options.arguments = arguments;
  return options;
}

LaunchOptions LaunchOptions::FromEnvironment() { return FromEnvironment(LaunchOptions()); }

LaunchOptions LaunchOptions::FromEnvironment(LaunchOptions defaults) {
  Read("VNPU_AUTOSYNC", defaults.autosync);
  if (IsSet("VNPU_TIMEOUT")) Read("VNPU_TIMEOUT", defaults.timeout.emplace());
  ReadInteger("VNPU_QUEUE_DEPTH", 1, defaults.queue_depth);
  Read("VNPU_ALLOW", defaults.allow);
  Read("VNPU_CHECK", defaults.checks);
  Read("VNPU_SCHEDULE", defaults.schedule);
  if (IsSet("VNPU_SEED")) ReadInteger<uint64_t>("VNPU_SEED", 0, defaults.seed.emplace());
  return defaults;
}

}  // namespace vnpu
