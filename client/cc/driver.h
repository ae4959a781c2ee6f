#pragma once

#include <string>
#include <vector>

namespace vnpu {

// `vnpu cc`, given all arguments after "cc", unparsed. Returns the exit status: the compiler's, or
// 2 for bad usage. g++ runs `vnpu cc` again for each of its steps.
int RunCompiler(const std::vector<std::string>& args);

}  // namespace vnpu
