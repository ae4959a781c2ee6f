#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <memory>

#include "client/cli/commands.h"
#include "client/cli/output.h"
#include "client/lib/progress.h"
#include "client/lib/report_file.h"
#include "client/lib/transport.h"
#include "common/base/text.h"
#include "vnpu/embed.h"

namespace vnpu::cli {
namespace {

// Stops soon after `limit` bytes, which is enough for the parser to refuse the text.
std::string ReadText(const std::string& path, int64_t limit) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> opened(
      path == "-" ? nullptr : std::fopen(path.c_str(), "rb"), std::fclose);
  std::FILE* file = path == "-" ? stdin : opened.get();
  std::string text;
  std::array<char, 1 << 16> chunk;
  while (file != nullptr && std::ssize(text) <= limit && !std::feof(file) && !std::ferror(file)) {
    text.append(chunk.data(), std::fread(chunk.data(), 1, chunk.size(), file));
  }
  if (file != nullptr && !std::ferror(file)) return text;
  throw InvalidArgument(fmt::format("cannot read {}: {}", Printable(path), std::strerror(errno)));
}

script::Script ReadScript(const RunCommand& command) {
  const std::string& file = command.file;
  const std::string text = ReadText(file, command.limits.bytes);
  try {
    return script::ParseScript(text, file == "-" ? "<stdin>" : file, command.limits);
  } catch (const script::ScriptError&) {
    const bool source = file.ends_with(".asc") || file.ends_with(".cpp") || file.ends_with(".cc");
    if (!source && !text.starts_with("\x89VNPU")) throw;
    throw InvalidArgument(fmt::format("{} is not a script; {}", Printable(file),
                                      source
                                          ? "compile Ascend C with 'vnpu cc', and run the program"
                                          : "play a recording with 'vnpu replay'"));
  }
}

void CheckRanks(const RunCommand& command) {
  const RunOptions& run = command.run;
  if (run.rank >= run.ranks) {
    throw InvalidArgument(
        fmt::format("rank {} is not below the number of ranks, {} (--ranks)", run.rank, run.ranks));
  }
  if (run.ranks > 1 && command.connect.server.empty()) {
    throw InvalidArgument(fmt::format(
        "{} ranks need a server to meet on: give --server or set VNPU_SERVER", run.ranks));
  }
}

void Play(const script::Player& player, const ConnectOptions& options, Report& report) {
  const Connection connection = ConnectOrEmbed(options);
  player.CheckAllocations(connection.transport().max_allocations());
  Device device = connection.Join(player.run_options());
  {
    const ProgressLine progress(connection, device.name());
    player.Play(device, report);
  }
  device.Close();
}

}  // namespace

int Run(const RunCommand& command) {
  CheckOutputsSpare(command.file,
                    {command.run.html_file, command.run.trace_file, command.run.record_file});
  PrepareOutputs(command.run);
  const script::Script script = ReadScript(command);
  CheckRanks(command);
  const script::Player player(script, command.run, command.launch, command.overrides);
  Report report;
  try {
    Play(player, command.connect, report);
  } catch (const Error&) {
    // What was found before the failure still holds. An empty report would look like a pass.
    if (!report.findings().empty()) Publish(report, script.file, command.json);
    throw;
  }
  return Publish(report, script.file, command.json);
}

}  // namespace vnpu::cli
