// Runs the user's command as if nothing stood between it and its caller.
#pragma once

#include <string>
#include <vector>

namespace vnpu::exec {

// Returns the status as a shell would: 128 + N after signal N, and 126 or 127, with a message, if
// the command cannot be started. Passes on the signals that ask this process to end.
int RunChild(std::vector<std::string> command, std::vector<std::string> environment);

}  // namespace vnpu::exec
