#include "client/lib/exec_inbox.h"

#include <fmt/core.h>
#include <google/protobuf/util/json_util.h>
#include <unistd.h>

#include <chrono>
#include <fstream>
#include <set>
#include <utility>

#include "client/lib/environment.h"
#include "common/base/file.h"
#include "vnpu/v1/report.pb.h"

namespace vnpu {
namespace {

namespace fs = std::filesystem;

// Process ids come round again, so the name starts with a time. Files then sort by age, too.
fs::path OwnFile(std::string_view extension) {
  static const auto kFirstUse = std::chrono::system_clock::now().time_since_epoch().count();
  return fs::path(Variable(kInboxVariable)) /
         fmt::format("{}-{}{}", kFirstUse, getpid(), extension);
}

}  // namespace

// A process may outlive the folder, so errors are ignored.
void SendToExec(const Report& findings) {
  if (Variable(kInboxVariable).empty() || findings.findings().empty()) return;
  // One that is killed meanwhile leaves its earlier findings whole.
  if (std::ofstream(OwnFile(".new")) << findings.Json() << std::flush) {
    std::error_code ignored;
    fs::rename(OwnFile(".new"), OwnFile(".json"), ignored);
  }
}

void SendToExec(std::string_view failure) {
  if (Variable(kInboxVariable).empty()) return;
  std::ofstream(OwnFile(".txt"), std::ios::app) << failure;
}

ExecInbox ReadExecInbox(const fs::path& folder) {
  ExecInbox inbox;
  for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(folder), {})) {
    if (file.extension() == ".txt") inbox.failures += ReadFile(file);
    if (file.extension() != ".json") continue;
    google::protobuf::util::JsonParseOptions options;
    options.ignore_unknown_fields = true;  // The process may be of a later release.
    v1::Report message;
    if (google::protobuf::util::JsonStringToMessage(ReadFile(file), &message, options).ok()) {
      inbox.findings.Merge(Report(std::move(message)));
    } else {
      inbox.failures += "vnpu: error: a process sent a report that cannot be read\n";
    }
  }
  return inbox;
}

}  // namespace vnpu
