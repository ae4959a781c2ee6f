#include "client/ascendc/support/problem.h"

#include <fmt/core.h>

#include "common/base/text.h"

namespace vnpu::ascendc {
namespace {

FatalHandler fatal_handler = nullptr;

}  // namespace

std::string Problem::Text() const {
  const std::string place =
      line ? fmt::format("{}:{}", Printable(line->file), line->number) : "vnpu";
  return fmt::format("{}: {}: {}\n", place, status == kClean ? "warning" : "error",
                     PrintableLines(what()));
}

void Fail(const Problem& problem, Ending ending) {
  if (fatal_handler != nullptr) fatal_handler(problem, ending);
  throw problem;
}

void SetFatalHandler(FatalHandler handler) { fatal_handler = handler; }

}  // namespace vnpu::ascendc
