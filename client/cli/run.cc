#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <memory>

#include "client/cli/commands.h"
#include "client/cli/output.h"
#include "client/cli/progress.h"
#include "common/text.h"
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
  Device device = connection.Join(player.run_options());
  {
    const ProgressLine progress(connection, device.name());
    player.Play(device, report);
  }
  device.Close();
}

}  // namespace

int Run(const RunCommand& command) {
  const script::Script script =
      script::ParseScript(ReadText(command.file, command.limits.bytes),
                          command.file == "-" ? "<stdin>" : command.file, command.limits);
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
