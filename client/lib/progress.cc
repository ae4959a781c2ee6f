#include "client/lib/progress.h"

#include <fmt/core.h>

#include <chrono>
#include <condition_variable>
#include <mutex>

#include "client/lib/inspect.h"
#include "client/lib/terminal.h"

namespace vnpu {
namespace {

using namespace std::chrono_literals;

std::string Activity(const Connection& connection, const std::string& device) {
  try {
    const v1::DeviceSummary summary = GetState(connection, device).summary();
    if (summary.activity() != "running") return "waiting for the next launch";
    return fmt::format("launch {}: {}, {} of {} finished", summary.launch(),
                       Counted(summary.instructions(), "instruction"), summary.finished_clients(),
                       Counted(summary.clients(), "client"));
  } catch (const Error&) {
    return "waiting for the server";  // If it is lost, the run itself will say so.
  }
}

// False if asked to stop meanwhile.
bool Sleep(const std::stop_token& stop, std::chrono::milliseconds time) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, time, [] { return false; });
  return !stop.stop_requested();
}

void Show(const std::stop_token& stop, const Connection& connection, const std::string& device) {
  const auto start = std::chrono::steady_clock::now();
  if (!Sleep(stop, 1s)) return;
  do {
    // Wrapping is off while it is written, since \r could not take back a second row.
    const std::string line =
        fmt::format("\r\033[?7l[{}s] {}\033[K\033[?7h",
                    (std::chrono::steady_clock::now() - start) / 1s, Activity(connection, device));
    std::fputs(line.c_str(), stderr);
  } while (Sleep(stop, 250ms));
  std::fputs("\r\033[K", stderr);
}

}  // namespace

ProgressLine::ProgressLine(const Connection& connection, const std::string& device) {
  if (IsTerminal(stderr)) thread_ = std::jthread(Show, connection, device);
}

}  // namespace vnpu
