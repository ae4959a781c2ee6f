// What the program has found so far, and the exit status that it earns. Most hosts ignore return
// codes, so findings go to stderr at once and the status overrules main's.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "client/lib/exit_status.h"
#include "vnpu/ascendc/runtime.h"
#include "vnpu/error.h"
#include "vnpu/report.h"

namespace vnpu::ascendc {

// A pipe or a terminal, which cannot be written early and then written over.
bool IsStream(const std::string& path);

// Prints what is new in a launch's report.
void AddToVerdict(const Report& report);
// Writes all findings so far to VNPU_REPORT, if that is set and the report would not pass a program
// that has failed. Throws InvalidArgument if it cannot.
void WriteReportFile();

// Prints an error of the host code or its settings, or with kClean a warning, and goes on.
void Complain(ExitStatus status, std::string_view message, const std::optional<Line>& line = {});
void Complain(const Error& error, const std::optional<Line>& line = {});
// The same, but ends the program.
[[noreturn]] void Quit(ExitStatus status, std::string_view message,
                       const std::optional<Line>& line = {});
[[noreturn]] void Quit(const Error& error, const std::optional<Line>& line = {});

}  // namespace vnpu::ascendc
