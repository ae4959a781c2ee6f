#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <thread>
#include <vector>

#include "client/cli/commands.h"
#include "client/cli/output.h"
#include "client/lib/inspect.h"
#include "client/lib/terminal.h"
#include "common/base/text.h"
#include "common/wire/json.h"

namespace vnpu::cli {
namespace {

using Row = std::vector<std::string>;

std::string Table(const std::vector<Row>& rows, std::string_view indent = "") {
  std::vector<size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const Row& row : rows) {
    std::string line(indent);
    for (size_t i = 0; i < row.size(); ++i) line += fmt::format("{:{}}  ", row[i], widths[i]);
    line.erase(line.find_last_not_of(' ') + 1);
    text += Printable(line) + "\n";
  }
  return text;
}

std::string Size(int64_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  auto size = static_cast<double>(bytes) / 1024;
  std::string_view prefixes = "KMGT";
  for (; size >= 1024 && prefixes.size() > 1; size /= 1024) prefixes.remove_prefix(1);
  return fmt::format("{:.1f} {}iB", size, prefixes[0]);
}

Row Heading() {
  return {"DEVICE", "CHIP", "GM", "STATE", "LAUNCH", "BLOCKS", "FINISHED", "INSTRUCTIONS"};
}

Row RowOf(const v1::DeviceSummary& device) {
  Row row = {device.name(), device.chip(), Size(device.gm_bytes()), device.activity()};
  if (device.launch() == 0) return row;
  row.push_back(std::to_string(device.launch()));
  row.push_back(fmt::format("{} {}", device.blocks(), device.kernel()));
  row.push_back(device.clients() == 0
                    ? "-"
                    : fmt::format("{}/{}", device.finished_clients(), device.clients()));
  row.push_back(std::to_string(device.instructions()));
  return row;
}

std::string Describe(const v1::ListDevicesResponse& list) {
  std::vector<Row> rows = {Heading()};
  for (const v1::DeviceSummary& device : list.devices()) rows.push_back(RowOf(device));
  return Table(rows);
}

std::string Describe(const v1::DeviceState::CoreState& core) {
  std::vector<Row> rows;
  for (const auto& client : core.clients()) {
    rows.push_back({client.pipe().empty() ? "client" : client.pipe() + " client", client.state(),
                    client.host()});
  }
  std::string idle;
  for (const auto& pipe : core.pipes()) {
    if (pipe.state() == "idle" && pipe.queued() == 0) {
      idle += " " + pipe.pipe();
      continue;
    }
    std::string detail = pipe.detail();
    if (pipe.site().line() != 0) {
      detail = fmt::format("{}:{}: {}", pipe.site().file(), pipe.site().line(), detail);
    }
    if (pipe.queued() > 0) detail += fmt::format(" ({} queued)", pipe.queued());
    rows.push_back({pipe.pipe(), pipe.state(), detail});
  }
  for (const auto& flag : core.flags()) {
    rows.push_back(
        {fmt::format("flag {} {}", flag.event(), flag.event_id()), "raised",
         flag.held_sets() > 0 ? Counted(flag.held_sets(), "further Set") + " held" : ""});
  }
  return Printable(core.core() + (idle.empty() ? "" : "  idle:" + idle)) + "\n" + Table(rows, "  ");
}

std::string Describe(const v1::DeviceState& state) {
  std::string text = Table({Heading(), RowOf(state.summary())});
  std::vector<Row> allocations = {{"ALLOCATION", "NAME", "SIZE"}};
  for (const v1::Allocation& each : state.allocations()) {
    allocations.push_back({std::to_string(each.id()), each.name(), Size(each.size())});
  }
  if (allocations.size() > 1) text += "\n" + Table(allocations);
  if (!state.cores().empty()) text += "\n";
  for (const auto& core : state.cores()) text += Describe(core);
  if (state.parked_calls() > 0) text += "\n" + Counted(state.parked_calls(), "parked call") + "\n";
  return text;
}

std::string Snapshot(const Connection& connection, const StatusCommand& command) {
  const auto render = [&](const auto& message) {
    const std::string text = command.json ? ToJson(message) : Describe(message);
    return text.ends_with('\n') ? text : text + "\n";
  };
  return command.device.empty() ? render(ListDevices(connection))
                                : render(GetState(connection, command.device));
}

// Ends only by a signal, or when the server is lost.
[[noreturn]] void Watch(const Connection& connection, const StatusCommand& command) {
  const bool redraw = IsTerminal(stdout) && !command.json;
  for (std::string shown;; std::this_thread::sleep_for(std::chrono::milliseconds(500))) {
    std::string text;
    try {
      text = Snapshot(connection, command);
    } catch (const NotFound& error) {  // A run's device comes and goes with the run.
      text = command.json ? "{}\n" : Printable(error.what()) + "\n";
    }
    if (text == shown) continue;
    Print((redraw ? "\033[H\033[J" : shown.empty() || command.json ? "" : "\n") + text);
    shown = std::move(text);
  }
}

}  // namespace

int Status(const StatusCommand& command) {
  const Connection connection(command.connect);
  if (command.watch) Watch(connection, command);
  Print(Snapshot(connection, command));
  return kClean;
}

int Free(const FreeCommand& command) {
  if (command.device.empty()) throw InvalidArgument("name a device; 'vnpu status' lists them");
  FreeDevice(Connection(command.connect), command.device);
  Print(fmt::format("device '{}' is free\n", Printable(command.device)));
  return kClean;
}

}  // namespace vnpu::cli
