// The subcommands that print JSON reports in another form. Each returns the exit status or throws.
#pragma once

#include <string>
#include <vector>

namespace vnpu::cli {

// A file named "-" is stdin.
int PrintBaseline(const std::vector<std::string>& reports);
int PrintSarif(const std::vector<std::string>& reports, const std::string& version);

}  // namespace vnpu::cli
