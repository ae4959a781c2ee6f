// What goes wrong outside a kernel: a mistake of the host code, a bad setting, a lost server.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>

#include "client/lib/exit_status.h"
#include "vnpu/ascendc/runtime.h"
#include "vnpu/error.h"

namespace vnpu::ascendc {

struct Problem : std::runtime_error {
  // With kClean it is a warning.
  Problem(ExitStatus status, const std::string& message, std::optional<Line> line = {})
      : std::runtime_error(message), status(status), line(line) {}
  explicit Problem(const Error& error, std::optional<Line> line = {})
      : Problem(StatusFor(error.code()), error.what(), line) {}

  // One line, like a compiler's error.
  std::string Text() const;

  ExitStatus status;
  std::optional<Line> line;
};

// How a program ends after a problem that its caller cannot be told of.
enum class Ending { kExit, kAbort };

// For calls that have no way to return an error. Shows the problem to the fatal handler, which may
// end the process, and otherwise throws it.
[[noreturn]] void Fail(const Problem& problem, Ending ending = Ending::kExit);

using FatalHandler = void (*)(const Problem& problem, Ending ending);
void SetFatalHandler(FatalHandler handler);

}  // namespace vnpu::ascendc
