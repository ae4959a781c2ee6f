#include "client/exec/exec.h"

#include <fmt/core.h>

#include <cstdio>
#include <filesystem>
#include <string_view>

#include "client/cc/process.h"
#include "client/cc/toolchain.h"
#include "client/exec/child.h"
#include "client/exec/environment.h"
#include "client/lib/exec_inbox.h"
#include "client/lib/exit_status.h"
#include "client/lib/report_file.h"
#include "client/lib/terminal.h"
#include "common/base/file.h"
#include "common/base/text.h"
#include "vnpu/error.h"

namespace vnpu {
namespace {

constexpr std::string_view kHelp = R"(Runs a command with vnpu in the place of the vendor's toolkit.
Usage: vnpu exec [--] COMMAND [ARGUMENT...]

The command finds bisheng, the ASC package for CMake, ascendc_library, and the headers and libraries
under $ASCEND_HOME_PATH. The findings of every process beneath it are collected, and an error among
them fails it. VNPU_REPORT names a file for them all.

Example: vnpu exec sh -c 'cmake -B build && cmake --build build && build/demo'
)";

// A test runner may have swallowed what the processes printed, so errors are shown again.
void Summarise(const ExecInbox& inbox) {
  if (inbox.HasErrors()) {
    fmt::print(stderr, "vnpu exec: the command had errors:\n{}{}", PrintableLines(inbox.failures),
               inbox.findings.Text(WantsColour(stderr)));
  } else if (const size_t warnings = inbox.findings.findings().size()) {
    fmt::print(stderr, "vnpu exec: the command had {} warning{}\n", warnings,
               warnings == 1 ? "" : "s");
  }
}

int Execute(const std::vector<std::string>& command) {
  const std::filesystem::path toolkit = cc::FindRoot() / "lib/vnpu/toolkit";
  if (!std::filesystem::is_directory(toolkit)) {
    throw InvalidArgument(fmt::format("{} is missing", toolkit.string()));
  }
  if (!ReportPath().empty()) CheckWritable(ReportPath());
  PrepareOutputs({});

  const cc::TemporaryDirectory folder;
  const int status = exec::RunChild(command, exec::EnvironmentFor(toolkit, folder.path()));
  const ExecInbox inbox = ReadExecInbox(folder.path());
  Summarise(inbox);
  if (!inbox.failures.empty()) SendToExec(inbox.failures);
  // A report without findings must not vouch for a command that failed.
  const bool passed = status == 0 && !inbox.HasErrors();
  if (passed || !inbox.findings.findings().empty()) SaveReport(inbox.findings);
  return passed || status != 0 ? status : kErrorFound;
}

}  // namespace

int RunWithToolkit(std::vector<std::string> args) {
  if (!args.empty() && (args[0] == "--help" || args[0] == "-h")) {
    fmt::print("{}", kHelp);
    return kClean;
  }
  try {
    if (!args.empty() && args[0] == "--") {
      args.erase(args.begin());
    } else if (!args.empty() && args[0].starts_with('-')) {
      throw InvalidArgument(fmt::format("it has no option {}; the command comes first", args[0]));
    }
    if (!args.empty()) return Execute(args);
    fmt::print(stderr, "{}", kHelp);
  } catch (const std::runtime_error& error) {
    fmt::print(stderr, "vnpu exec: {}\n", Printable(error.what()));
  }
  return kBadInput;
}

}  // namespace vnpu
