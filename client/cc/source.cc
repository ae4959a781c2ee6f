#include "client/cc/source.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <string>
#include <string_view>

#include "client/cc/rewriter.h"
#include "client/cc/tokens.h"
#include "common/base/file.h"
#include "common/base/text.h"
#include "vnpu/error.h"

namespace vnpu::cc {
namespace {

namespace fs = std::filesystem;

// The macros are gone by now, so the user's own files are searched.
bool TestsCoreMacros(std::string_view preprocessed) {
  std::set<std::string> files;
  for (const LineMarker& marker : LineMarkersIn(preprocessed)) {
    if (!marker.system_header) files.insert(marker.file);
  }
  return std::ranges::any_of(files, [](const std::string& file) {
    const std::string text = ReadIfRegular(file);
    for (size_t at = 0; (at = text.find("__DAV_", at)) != std::string::npos; ++at) {
      const size_t end = text.find("__", at + 2);
      const std::string_view name = std::string_view(text).substr(at, end - at);
      if (name.ends_with("_VEC") || name.ends_with("_CUBE")) return true;
    }
    return false;
  });
}

// The vendor's build generates aclrtlaunch_KERNEL.h for each kernel. Ours are all alike.
Command LaunchHeaderOptions(const Toolchain& toolchain, const fs::path& source,
                            const fs::path& folder) {
  const fs::path header = toolchain.headers() / "vnpu/ascendc/launch_by_name.h";
  const std::string text = ReadIfRegular(source);
  Command options;
  for (size_t at = 0; (at = text.find("aclrtlaunch_", at)) != std::string::npos; ++at) {
    const std::string name = text.substr(at, text.find_first_of("\">/\n", at) - at);
    if (!name.ends_with(".h") || fs::exists(folder / name)) continue;
    fs::create_symlink(header, folder / name);
    options = {"-include", header, "-idirafter", folder};
  }
  return options;
}

// The compiler would name the file and the rule after the preprocessor's output.
Command DependencyOptions(const Invocation& invocation, const fs::path& source) {
  Command options = invocation.WordsOf({Role::kDependencies});
  if (!invocation.Has("-MD") && !invocation.Has("-MMD")) return options;
  fs::path target = invocation.output;
  if (target.empty()) target = source.filename().replace_extension(".o");
  if (!invocation.Has("-MT") && !invocation.Has("-MQ")) options += {"-MQ", target};
  if (!invocation.Has("-MF")) options += {"-MF", target.replace_extension(".d")};
  return options;
}

// What is in `folder` will be gone before make looks for it.
void ForgetTemporaryDependencies(const Command& options, const std::string& folder) {
  const auto option = std::find_if(options.rbegin(), options.rend(),
                                   [](const std::string& word) { return word.starts_with("-MF"); });
  if (option == options.rend()) return;
  const std::string file = *option == "-MF" ? *option.base() : option->substr(3);
  std::string rules = ReadIfRegular(file);
  if (rules.find(folder) == std::string::npos) return;
  for (size_t at = 0; (at = rules.find(folder, at)) != std::string::npos;) {
    rules.erase(at, rules.find_first_of(" \n", at + folder.size()) - at);
  }
  WriteFile(file, rules);
}

const char* OptionFor(Goal goal) {
  if (goal == Goal::kCheckSyntax) return "-fsyntax-only";
  return goal == Goal::kAssembly ? "-S" : "-c";
}

}  // namespace

void CompileSource(const Invocation& invocation, const Toolchain& toolchain, const fs::path& source,
                   const fs::path& output) {
  const TemporaryDirectory folder;
  const fs::path text = folder.path() / source.filename().replace_extension(".ii");
  const Command dependencies = DependencyOptions(invocation, source);
  Run(toolchain.Start() + toolchain.PreprocessorOptions() + dependencies +
      LaunchHeaderOptions(toolchain, source, folder.path()) +
      Command{"-E", "-xc++", source, "-o", text});
  ForgetTemporaryDependencies(dependencies, folder.path());

  const std::string preprocessed = ReadFile(text);
  try {
    WriteFile(text, Rewrite(preprocessed, {.vector_build = TestsCoreMacros(preprocessed)}));
  } catch (const InvalidArgument& error) {
    fmt::print(stderr, "{}\n", Printable(error.what()));
    throw StepFailed();
  }
  Run(toolchain.Start() + Command{OptionFor(invocation.goal), text, "-o", output} +
      toolchain.CodeOptions());
}

}  // namespace vnpu::cc
