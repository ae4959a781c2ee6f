#include "server/record/replay.h"

#include <fmt/core.h>

#include <map>

#include "client/cli/commands.h"
#include "client/cli/output.h"
#include "client/lib/baseline_file.h"
#include "client/lib/report_file.h"
#include "common/base/file.h"
#include "common/base/text.h"
#include "server/analysis/redundancy/checks.h"
#include "server/analysis/view/rendering.h"
#include "server/check/allow.h"
#include "server/record/file.h"
#include "vnpu/v1/report.pb.h"

namespace vnpu::cli {

int Replay(const ReplayCommand& command) {
  CheckOutputsSpare(command.file, {command.run.html_file, command.run.trace_file});
  PrepareOutputs({.html_file = command.run.html_file, .trace_file = command.run.trace_file});
  // A bad rule is not the file's fault.
  check::AllowList allow;
  for (const std::string& rule : command.launch.allow) allow.Add(rule);
  std::map<view::Format, std::string> views = {{view::Format::kPage, command.run.html_file},
                                               {view::Format::kTrace, command.run.trace_file}};
  std::erase_if(views, [](const auto& view) { return view.second.empty(); });
  for (const auto& [format, path] : views) CheckWritable(path);

  const std::string name = Printable(command.file);
  const auto recording = record::ReadRecording(command.file);
  const record::ReplayOptions options{.allow = command.launch.allow,
                                      .checks = command.launch.checks,
                                      .schedule = command.launch.schedule,
                                      .seed = command.launch.seed,
                                      .limits = command.limits,
                                      .redundancy_checks = analysis::RedundancyChecks()};
  Report report;
  try {
    report = WithBaseline(record::Replay(recording, options).Finish());
  } catch (const Error& error) {
    throw InvalidArgument(fmt::format("{} cannot be replayed: {}", name, error.what()));
  }
  const int status = Publish(report, name, command.json);
  for (const auto& [format, path] : views) {
    WriteFile(path, view::Rendering(recording, options, format).Finish());
  }
  return status;
}

}  // namespace vnpu::cli
