// How processes tell the `vnpu exec` above them what they found: each writes files of its own in a
// folder that the environment names. Without one, sending does nothing.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "vnpu/report.h"

namespace vnpu {

constexpr char kInboxVariable[] = "VNPU_EXEC_INBOX";

// All of this process's findings so far. They replace those that it sent before.
void SendToExec(const Report& findings);
// Lines about a failure that is no finding, such as a mistake of the host code.
void SendToExec(std::string_view failure);

struct ExecInbox {
  bool HasErrors() const { return !failures.empty() || findings.HasErrors(); }

  Report findings;
  std::string failures;
};

ExecInbox ReadExecInbox(const std::filesystem::path& folder);

}  // namespace vnpu
