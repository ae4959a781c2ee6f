// The variables by which build files find the vendor's toolkit.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace vnpu::exec {

// This process's environment as NAME=VALUE, changed to lead to `toolkit` and to send findings to
// `inbox`. Throws InvalidArgument if a search path cannot hold `toolkit`.
std::vector<std::string> EnvironmentFor(const std::filesystem::path& toolkit,
                                        const std::filesystem::path& inbox);

}  // namespace vnpu::exec
