#include "client/cc/preprocessor.h"

#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>
#include <utility>

#include "client/cc/host_tiling.h"
#include "common/base/file.h"

namespace vnpu::cc {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kLaunchPrefix = "aclrtlaunch_";

bool WantsDependencies(const Invocation& invocation) {
  return invocation.Has("-MD") || invocation.Has("-MMD");
}

fs::path TargetOf(const Invocation& invocation, const fs::path& source) {
  return invocation.output.empty() ? source.filename().replace_extension(".o")
                                   : fs::path(invocation.output);
}

fs::path DependencyFile(const Invocation& invocation, const fs::path& source) {
  fs::path file = TargetOf(invocation, source).replace_extension(".d");
  for (const auto& [role, words] : invocation.arguments) {
    if (words[0].starts_with("-MF")) file = words.size() > 1 ? words[1] : words[0].substr(3);
  }
  return file;
}

std::string ForMake(const fs::path& file) {
  return boost::replace_all_copy(file.string(), " ", "\\ ");
}

// What is in `folder` will be gone before make looks for it.
std::string WithoutFilesIn(const fs::path& folder, std::string rules) {
  const std::string start = ForMake(folder);
  for (size_t at = 0; (at = rules.find(start, at)) != std::string::npos;) {
    rules.erase(at, rules.find_first_of(" \n", at + start.size()) - at);
  }
  return rules;
}

}  // namespace

void WriteLaunchHeader(const fs::path& folder, std::string_view kernel) {
  const fs::path file = folder / fmt::format("{}{}.h", kLaunchPrefix, kernel);
  if (fs::exists(file)) return;
  fs::create_directories(folder);
  WriteFile(file, fmt::format("#pragma once\n#include <vnpu/ascendc/launch_by_name.h>\n"
                              "VNPU_DECLARE_LAUNCH({})\n",
                              kernel));
}

Preprocessor::Preprocessor(const Invocation& invocation, const Toolchain& toolchain,
                           fs::path source)
    : invocation_(invocation), toolchain_(toolchain), source_(std::move(source)) {
  options_ = toolchain.PreprocessorOptions() + Command{"-idirafter", folder_.path()};
  const std::string text = ReadIfRegular(source_);
  for (size_t at = 0; (at = text.find(kLaunchPrefix, at)) != std::string::npos;) {
    at += kLaunchPrefix.size();
    const std::string name = text.substr(at, text.find_first_of("\">/\n", at) - at);
    if (name.ends_with(".h")) WriteLaunchHeader(folder_.path(), name.substr(0, name.size() - 2));
  }
  if (!WantsDependencies(invocation)) return;
  options_ += invocation.WordsOf({Role::kDependencies});
  // The compiler would name the rule after the preprocessor's output.
  if (!invocation.Has("-MT") && !invocation.Has("-MQ")) {
    options_ += {"-MQ", TargetOf(invocation, source_)};
  }
  options_ += {"-MF", folder_.path() / "rules.d"};
}

std::string Preprocessor::Run(const Variant& variant) {
  const fs::path text = folder_.path() / "text.ii";
  Command command = toolchain_.Start() + options_ + Command{"-E", "-xc++", source_, "-o", text};
  if (variant.cube || invocation_.only_core == CoreKind::kAic)
    command.emplace_back("-D__VNPU_CUBE__");
  if (variant.tiling_key)
    command.push_back(fmt::format("-DTILING_KEY_VAR={}UL", *variant.tiling_key));
  cc::Run(command);

  std::string rules = WithoutFilesIn(folder_.path(), ReadIfRegular(folder_.path() / "rules.d"));
  if (const size_t colon = rules.find(": "); colon != std::string::npos) {
    for (const fs::path& file : host_files_) rules.insert(colon + 1, " " + ForMake(file));
  }
  if (rules_.find(rules) == std::string::npos) rules_ += rules;
  return ReadFile(text);
}

bool Preprocessor::SupplyHostTiling(const Outline& outline) {
  const std::vector<fs::path> files(invocation_.tiling_headers.begin(),
                                    invocation_.tiling_headers.end());
  host_files_ = files.empty() ? HostTilingFilesFor(source_) : files;
  const std::string header = host_files_.empty() ? "" : HostTilingHeader(host_files_, outline);
  if (header.empty()) return false;
  const fs::path file = folder_.path() / "generated_tiling_data.h";
  WriteFile(file, header);
  options_ += {"-include", file};
  rules_.clear();
  return true;
}

void Preprocessor::WriteDependencies() const {
  if (WantsDependencies(invocation_)) WriteFile(DependencyFile(invocation_, source_), rules_);
}

}  // namespace vnpu::cc
