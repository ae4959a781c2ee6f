// What the program has found so far, and the exit status that it earns. Most hosts ignore return
// codes, so findings go to stderr at once and the status overrules main's.
#pragma once

#include <string>

#include "client/ascendc/support/problem.h"
#include "vnpu/report.h"

namespace vnpu::ascendc {

// Has `step` run at exit, after the program's static objects are gone. It may still add findings.
void AtVeryEnd(void (*step)());

// A pipe or a terminal, which cannot be written early and then written over.
bool IsStream(const std::string& path);

// Prints what is new in a launch's report, or a problem.
void AddToVerdict(const Report& report, const std::string& notes);
void AddToVerdict(const Problem& problem);
// Writes all findings so far to VNPU_REPORT, if that is set and the report would not pass a program
// that has failed. Throws InvalidArgument if it cannot.
void WriteReportFile();

}  // namespace vnpu::ascendc
