#pragma once

#include <string>
#include <vector>

namespace vnpu {

// `vnpu exec`, given all arguments after "exec", unparsed. Returns the command's exit status, or 1
// if that is 0 although a process beneath it had an error.
int RunWithToolkit(std::vector<std::string> args);

}  // namespace vnpu
