// Ctrl-C and SIGTERM in a compiled program.
#pragma once

namespace vnpu::ascendc {

// Calls `wind_up` on a thread of its own at the first such signal. A later one ends the process at
// once. A signal that the program handles or ignores is left to it.
void OnTermination(void (*wind_up)());

// "interrupted by SIGINT" or the like; null if no signal has come.
const char* TerminationReason();

// Ends the process as that signal would have.
[[noreturn]] void DieOfSignal();

}  // namespace vnpu::ascendc
