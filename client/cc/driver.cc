#include "client/cc/driver.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <string_view>

#include "client/cc/arguments.h"
#include "client/cc/process.h"
#include "client/cc/source.h"
#include "client/cc/toolchain.h"
#include "common/base/file.h"
#include "common/base/text.h"
#include "vnpu/error.h"

namespace vnpu::cc {
namespace {

namespace fs = std::filesystem;

constexpr int kBuildFailed = 1;
constexpr int kBadUsage = 2;

constexpr std::string_view kHelp = R"(Compiles and links Ascend C for the virtual NPU.
Usage: vnpu cc [OPTIONS] FILE...

Takes the arguments of g++, clang and the vendor's compiler. Its own options:
  --npu-arch=ARCH         dav-2201 (the default), dav-3510 and so on, or a chip such as a3
  --cce-auto-sync=on|off  Whether the compiler's own synchronisation is assumed (default: on)
  --compiler=PATH         The clang++ or g++ to use (default: clang++-19 if installed)
  --tiling-header=FILE    A host file with the kernel's BEGIN_TILING_DATA_DEF (default: in op_host/)
  --launch-headers=DIR    Write aclrtlaunch_KERNEL.h there for each kernel, for other compilers

The program takes the VNPU_* variables that 'vnpu run --help' lists.

Example: vnpu cc add.asc -o add && VNPU_CHECK=uninit VNPU_HTML=add.html ./add
)";

Command OutputOption(const Invocation& invocation) {
  return invocation.output.empty() ? Command{} : Command{"-o", invocation.output};
}

// For what needs no rewriting.
void RunCompilerOn(const Command& inputs, const Invocation& invocation,
                   const Toolchain& toolchain) {
  Command command = toolchain.Start() + toolchain.PreprocessorOptions() +
                    invocation.WordsOf({Role::kDependencies}) + inputs + OutputOption(invocation);
  if (invocation.goal <= Goal::kObject) command.emplace_back(OptionFor(invocation.goal));
  Run(command);
}

void CompileEach(const Invocation& invocation, const Toolchain& toolchain) {
  if (invocation.Count({Role::kSource}) > 1 && !invocation.output.empty() &&
      invocation.goal != Goal::kCheckSyntax) {
    throw InvalidArgument("-o names one file, but -c and -S make one for each source");
  }
  for (const Argument& argument : invocation.arguments) {
    if (argument.role != Role::kSource) continue;
    const fs::path source = argument.words.back();
    fs::path output = invocation.output;
    if (output.empty()) {
      output = source.filename().replace_extension(invocation.goal == Goal::kObject ? ".o" : ".s");
    }
    CompileSource(invocation, toolchain, source, output);
  }
  const Command others = invocation.WordsOf({Role::kOtherInput});
  if (!others.empty()) RunCompilerOn(others, invocation, toolchain);
}

void CompileAndLink(const Invocation& invocation, const Toolchain& toolchain) {
  const TemporaryDirectory folder;
  Command files;
  Command link = toolchain.Start() + toolchain.PreprocessorOptions();
  for (Argument argument : invocation.arguments) {
    if (argument.role == Role::kSource) {
      const fs::path source = argument.words.back();
      const fs::path object =
          folder.path() / fmt::format("{}-{}.o", source.stem().string(), files.size());
      CompileSource(invocation, toolchain, source, object);
      argument = {Role::kOtherInput, {"-xnone", object}};
    }
    if (argument.role == Role::kOtherInput) files.push_back(argument.words.back());
    if (argument.role == Role::kOtherInput || argument.role == Role::kLinker)
      link += argument.words;
  }
  if (invocation.goal == Goal::kLink) {
    return Run(link + OutputOption(invocation) + toolchain.LinkerOptions());
  }
  if (invocation.output.empty()) throw InvalidArgument("-lib needs -o, to name the library");
  fs::remove(invocation.output);
  Run(Command{"ar", "qcs", invocation.output} + files);
}

void RefuseToOverwriteASource(const Invocation& invocation) {
  for (const Argument& argument : invocation.arguments) {
    std::error_code ignored;
    if (argument.role == Role::kSource &&
        fs::equivalent(argument.words.back(), invocation.output, ignored)) {
      throw InvalidArgument(fmt::format("-o would overwrite the source {}", invocation.output));
    }
  }
}

bool Build(const Invocation& invocation, const std::string& compiler) {
  const Toolchain toolchain(compiler, invocation);
  const Command inputs = invocation.WordsOf({Role::kSource, Role::kOtherInput});
  try {
    if (invocation.goal == Goal::kPreprocess || inputs.empty()) {
      RunCompilerOn(inputs, invocation, toolchain);
    } else if (invocation.goal <= Goal::kObject) {
      CompileEach(invocation, toolchain);
    } else {
      CompileAndLink(invocation, toolchain);
    }
  } catch (const StepFailed&) {
    return false;
  }
  return true;
}

// A command that names no compiler may have been written for g++, whose options and dialect are
// not all clang's. If both refuse it, the user sees clang's errors.
bool BuildWithEither(Invocation invocation) {
  const std::string first = DefaultCompiler(invocation);
  const Command sources = invocation.WordsOf({Role::kSource});
  const bool repeatable = std::ranges::all_of(sources, [](const std::string& word) {
    return word == "-xc++" || fs::is_regular_file(word);
  });
  if (first == "g++" || !repeatable) return Build(invocation, first);

  if (isatty(STDERR_FILENO) != 0) {
    invocation.arguments.insert(invocation.arguments.begin(),
                                {Role::kOption, {"-fdiagnostics-color=always"}});
  }
  const TemporaryDirectory folder;
  const auto attempt = [&](const std::string& compiler) {
    const StderrToFile redirection(folder.path() / compiler);
    return Build(invocation, compiler);
  };
  const bool by_first = attempt(first);
  const bool by_gxx = !by_first && attempt("g++");
  fmt::print(stderr, "{}", ReadFile(folder.path() / (by_gxx ? "g++" : first)));
  if (by_gxx) {
    fmt::print(stderr, "vnpu cc: note: built with g++; --compiler={} shows why clang refused\n",
               first);
  }
  return by_first || by_gxx;
}

}  // namespace
}  // namespace vnpu::cc

int vnpu::RunCompiler(const std::vector<std::string>& args) {
  try {
    const cc::Invocation invocation = cc::ReadArguments(args);
    if (invocation.help || args.empty()) {
      fmt::print(args.empty() ? stderr : stdout, "{}", cc::kHelp);
      return args.empty() ? cc::kBadUsage : 0;
    }
    cc::RefuseToOverwriteASource(invocation);
    const bool built = invocation.compiler.empty() ? cc::BuildWithEither(invocation)
                                                   : cc::Build(invocation, invocation.compiler);
    return built ? 0 : cc::kBuildFailed;
  } catch (const std::runtime_error& error) {
    fmt::print(stderr, "vnpu cc: {}\n", Printable(error.what()));
    return cc::kBadUsage;
  }
}
