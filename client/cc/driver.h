#pragma once

#include <string>
#include <vector>

namespace vnpu {

// `vnpu cc`, given all arguments after "cc", unparsed. Returns the exit status: 1 if the build
// fails, and 2 for bad usage.
int RunCompiler(const std::vector<std::string>& args);

}  // namespace vnpu
