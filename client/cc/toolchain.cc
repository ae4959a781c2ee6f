#include "client/cc/toolchain.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>
#include <string_view>
#include <utility>

#include "client/cc/instrument/options.h"
#include "vnpu/error.h"

namespace vnpu::cc {
namespace {

namespace fs = std::filesystem;

constexpr char kClang[] = "clang++-19";

// These need a run-time library, which g++ always brings and clang does not.
constexpr std::string_view kOptionsForGxx[] = {"-fopenmp", "--coverage", "-fprofile-arcs",
                                               "-ftest-coverage"};

// The file that running `program` would start, with links followed. Empty if there is none.
fs::path Resolve(const std::string& program) {
  std::error_code ignored;
  if (program.find('/') != std::string::npos) return fs::canonical(program, ignored);
  const char* path = std::getenv("PATH");
  std::istringstream folders(path != nullptr ? path : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    const fs::path file = fs::path(folder) / program;
    if (access(file.c_str(), X_OK) == 0) return fs::canonical(file, ignored);
  }
  return {};
}

bool IsClang(const fs::path& program) {
  return program.filename().string().find("clang") != std::string::npos;
}

}  // namespace

fs::path FindRoot() {
  const fs::path program = fs::read_symlink("/proc/self/exe");
  for (const fs::path& root : {program.parent_path(), program.parent_path().parent_path()}) {
    if (fs::exists(root / "include/vnpu-ascendc/kernel_operator.h")) return root;
  }
  throw InvalidArgument(fmt::format(
      "include/vnpu-ascendc is missing; it belongs beside the folder of {}", program.string()));
}

std::string DefaultCompiler(const Invocation& invocation) {
  const bool needs_gxx =
      std::ranges::any_of(kOptionsForGxx, [&](auto option) { return invocation.Has(option); });
  const fs::path clang = Resolve(kClang);
  if (needs_gxx || clang.empty() || !fs::exists(PassPluginIn(FindRoot()))) return "g++";
  // Only clang can check raw pointers beside a sanitizer, but its sanitizers are a package apart.
  const bool has_sanitizers = fs::exists(clang.parent_path() / "../lib/clang/19/lib/linux");
  return invocation.Has("-fsanitize=") && !has_sanitizers ? "g++" : kClang;
}

Toolchain::Toolchain(std::string compiler, const Invocation& invocation)
    : compiler_(std::move(compiler)),
      invocation_(invocation),
      is_clang_(IsClang(compiler_) || IsClang(Resolve(compiler_))) {}

bool Toolchain::IsUsersFile(const std::string& file) const {
  std::error_code ignored;
  // In a build tree and in the toolkit, links lead to our headers.
  const std::string real = fs::canonical(file, ignored);
  const std::string folders[] = {fs::canonical(headers_), fs::canonical(root_ / "include/vnpu"),
                                 "/usr/include", "/usr/lib"};
  const auto holds_it = [&](const std::string& folder) { return real.starts_with(folder + "/"); };
  return std::ranges::none_of(folders, holds_it) && real.find("/include/c++/") == std::string::npos;
}

Command Toolchain::Start() const {
  // Line tables let a finding name the line of a raw pointer's access, and stack probes keep a
  // large frame from stepping over the stack's end.
  Command command = {compiler_, "-g1", "-fstack-clash-protection", "-Wno-narrowing",
                     "-Wno-attributes"};
  if (is_clang_) {
    command +=
        {// libbacktrace misreads clang's DWARF 5.
         "-fdebug-default-version=4",
         // Later clangs name some templates otherwise than g++, which built libraries like PyTorch.
         "-fclang-abi-compat=17",
         // Real kernels read variables that they never set. A verdict must not depend on what an
         // earlier launch left on the stack.
         "-ftrivial-auto-var-init=zero",
         // Every step gets every option, and build files carry g++'s.
         "-Qunused-arguments", "-Wno-unknown-warning-option", "-Wno-ignored-optimization-argument",
         // g++ is silent on this unless asked.
         "-Wno-shift-negative-value",
         // These would blame the user for what the preprocessor leaves.
         "-Wno-gnu-line-marker", "-Wno-parentheses-equality", "-Wno-constant-logical-operand",
         "-Wno-unused-comparison",
         // The vendor's compiler, an older clang, allows these.
         "-Wno-enum-constexpr-conversion", "-Wno-vla-cxx-extension", "-Wno-register",
         "-Wno-missing-template-arg-list-after-template-kw"};
  }
#ifdef VNPU_SANITIZER_RUNTIME
  // A sanitized runtime works only if the sanitizer's comes before every other library.
  const fs::path sanitizer = VNPU_SANITIZER_RUNTIME;
  command += {"-Wl,--push-state,--no-as-needed",
              "-Xlinker",
              sanitizer,
              "-Wl,--pop-state",
              "-Xlinker",
              "-rpath",
              "-Xlinker",
              sanitizer.parent_path()};
#endif
  // The user's own -include may need the keywords.
  command += {"-D__VNPU_CC__", "-include", "vnpu/ascendc/prelude.h"};
  for (const Argument& argument : invocation_.arguments) {
    const bool clang_only = argument.words[0].starts_with("--gcc-toolchain=");
    if (argument.role == Role::kOption && (is_clang_ || !clang_only)) command += argument.words;
  }
  return command;
}

Command Toolchain::PreprocessorOptions() const {
  // g++ ignores -I for /usr/include, where -isystem would upset its own order.
  Command options = {"-isystem", headers_, "-I", root_ / "include"};
  // The checked forms of memcpy and its kin would go round g++'s instrumentation.
  if (!is_clang_) options.emplace_back("-U_FORTIFY_SOURCE");
  if (const Chip* chip = invocation_.chip) {
    options += {fmt::format("-D__NPU_ARCH__={}", chip->architecture),
                fmt::format("-D__VNPU_CHIP__=\"{}\"", chip->name)};
  }
  const auto is_format = [](const std::string& macro) { return macro.starts_with("FORMAT_"); };
  if (std::ranges::any_of(invocation_.Macros(), is_format))
    options.emplace_back("-D__VNPU_FORMATS__");
  return options;
}

Command Toolchain::CodeOptions() const {
  // Objects are edited and merged, so they must hold machine code and plain symbols.
  Command options = {"-fno-lto", is_clang_ ? "-fno-addrsig" : "-fno-gnu-unique"};
  if (is_clang_) return options + ClangInstrumentation(root_);
  // g++ takes one such sanitizer at a time, and the user's comes first.
  static constexpr std::string_view kRivals[] = {"address", "thread", "leak"};
  const auto sanitizes = [](const std::string& word) {
    return word.starts_with("-fsanitize=") && std::ranges::any_of(kRivals, [&](auto rival) {
             return word.find(rival) != std::string::npos;
           });
  };
  if (std::ranges::any_of(invocation_.WordsOf({Role::kOption}), sanitizes)) return options;
  return options + GxxInstrumentation();
}

Command Toolchain::LinkerOptions() const {
  const std::string folder = root_ / "lib";
  // Checking what the runtime itself needs would take the linker most of the build's time. Lazy
  // binding lets a program that outlives its runtime reach the message that says so.
  return {"-L",         folder,     "-lvnpu_ascendc", "-Xlinker",
          "-rpath",     "-Xlinker", folder,           "-Wl,--allow-shlib-undefined",
          "-Wl,-z,lazy"};
}

}  // namespace vnpu::cc
