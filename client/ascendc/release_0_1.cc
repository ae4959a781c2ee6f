// Stands where the runtime of release 0.1.0 was, so that its programs are told what to do.
#include <unistd.h>

#include "client/lib/exit_status.h"

// An ifunc's resolver runs before the loader binds the program's symbols, which this library lacks.
// A constructor would run after.
extern "C" [[gnu::visibility("hidden")]] void (*RefuseProgram())() {
  constexpr char kMessage[] =
      "vnpu: error: this program was compiled by vnpu 0.1.0, and vnpu has been upgraded since; "
      "recompile it with vnpu cc\n";
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, kMessage, sizeof kMessage - 1);
  _exit(vnpu::kBadInput);
}

[[gnu::visibility("hidden"), gnu::ifunc("RefuseProgram")]] void Refuse();
[[gnu::used]] static void (*const kForcesTheResolver)() = Refuse;
