#include "client/exec/environment.h"

#include <fmt/core.h>
#include <unistd.h>

#include <map>
#include <string_view>
#include <utility>

#include "client/lib/exec_inbox.h"
#include "vnpu/error.h"

namespace vnpu::exec {
namespace {

constexpr const char* kHomeVariables[] = {"ASCEND_HOME_PATH", "ASCEND_TOOLKIT_HOME",
                                          "ASCEND_INSTALL_PATH", "ASCEND_CANN_PACKAGE_PATH"};

// Each search path, and the folder of the toolkit that goes at its front.
constexpr std::pair<const char*, const char*> kSearchPaths[] = {
    {"PATH", "bin"},
    {"CMAKE_PREFIX_PATH", "lib64/cmake"},
    {"LIBRARY_PATH", "lib64"},
    {"LD_LIBRARY_PATH", "lib64"},
    {"PYTHONPATH", "python/site-packages"},
    // What our headers include in turn, for hosts that the system's compiler builds.
    {"CPLUS_INCLUDE_PATH", "support"}};

}  // namespace

std::vector<std::string> EnvironmentFor(const std::filesystem::path& toolkit,
                                        const std::filesystem::path& inbox) {
  if (toolkit.string().find_first_of(":;") != std::string::npos) {
    throw InvalidArgument(
        fmt::format("{} cannot go in a search path; move vnpu to a folder with "
                    "no ':' or ';' in its name",
                    toolkit.string()));
  }
  std::map<std::string, std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const size_t equals = text.find('=');
    variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  variables.try_emplace("PATH", "/usr/bin:/bin");
  for (const char* name : kHomeVariables) variables[name] = toolkit;
  for (const auto& [name, folder] : kSearchPaths) {
    std::string& path = variables[name];
    path = fmt::format("{}{}{}", (toolkit / folder).string(), path.empty() ? "" : ":", path);
  }
  variables[kInboxVariable] = inbox;
  // `vnpu exec` writes that file, once and for all processes.
  variables.erase("VNPU_REPORT");
  // Commands change folder.
  if (const auto baseline = variables.find("VNPU_BASELINE");
      baseline != variables.end() && !baseline->second.empty()) {
    baseline->second = std::filesystem::absolute(baseline->second);
  }

  std::vector<std::string> entries;
  entries.reserve(variables.size());
  for (const auto& [name, value] : variables) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

}  // namespace vnpu::exec
