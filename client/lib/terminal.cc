#include "client/lib/terminal.h"

#include <fmt/core.h>
#include <unistd.h>

#include "client/lib/environment.h"

namespace vnpu {

bool IsTerminal(std::FILE* stream) {
  return isatty(fileno(stream)) != 0 && Variable("TERM") != "dumb";
}

bool WantsColour(std::FILE* stream) { return IsTerminal(stream) && Variable("NO_COLOR").empty(); }

std::string Counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace vnpu
