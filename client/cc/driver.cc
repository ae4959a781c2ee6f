// g++ keeps charge of the build. It is told to preprocess in a step of its own and to run each step
// through this program, which rewrites the preprocessed text on its way to the compiler proper. So
// launches in headers and macros need no special care, and neither do g++'s options.
#include "client/cc/driver.h"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <optional>
#include <set>
#include <sstream>
#include <string_view>

#include "client/cc/arguments.h"
#include "client/cc/rewriter.h"
#include "client/cc/tokens.h"
#include "common/base/text.h"
#include "vnpu/error.h"

namespace vnpu {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kStepOption = "--run-step";
constexpr char kLaunchByName[] = "vnpu/ascendc/launch_by_name.h";
constexpr int kCompileError = 1;
constexpr int kBadUsage = 2;

constexpr std::string_view kHelp = R"(Compiles and links Ascend C for the virtual NPU.
Usage: vnpu cc [OPTIONS] FILE...

Takes g++'s arguments, and reads .asc files as C++. Its own options:
  --npu-arch=ARCH         dav-2201 (the default), dav-3510 and so on, or a chip such as a3
  --cce-auto-sync=on|off  Whether the compiler's own synchronisation is assumed (default: on)
  --compiler=PATH         The g++ to use

The program takes the VNPU_* variables that 'vnpu run --help' lists.

Example: vnpu cc add.asc -o add && VNPU_CHECK=uninit VNPU_HTML=add.html ./add
)";

class TemporaryDirectory {
 public:
  TemporaryDirectory() {
    std::string name = fs::temp_directory_path() / "vnpu-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) {
      throw InvalidArgument(fmt::format("cannot make {}: {}", name, std::strerror(errno)));
    }
    path_ = name;
  }
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  const fs::path& path() const { return path_; }

  fs::path Write(const std::string& name, std::string_view text) const {
    std::ofstream file(path_ / name, std::ios::binary);
    if (!(file << text << std::flush)) {
      throw InvalidArgument(
          fmt::format("cannot write in {}: {}", path_.string(), std::strerror(errno)));
    }
    return path_ / name;
  }

 private:
  fs::path path_;
};

// Empty for anything but a regular file, since reading a pipe would take its contents from g++.
std::string ReadFile(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return {};
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return std::move(text).str();
}

int Run(std::vector<std::string> command) {
  std::vector<char*> pointers;
  pointers.reserve(command.size() + 1);
  for (std::string& argument : command) pointers.push_back(argument.data());
  pointers.push_back(nullptr);
  pid_t child = 0;
  if (const int error =
          posix_spawnp(&child, pointers[0], nullptr, nullptr, pointers.data(), environ)) {
    throw InvalidArgument(fmt::format("cannot run {}: {}", command[0], std::strerror(error)));
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (WIFEXITED(status)) return WEXITSTATUS(status);
  fmt::print(stderr, "vnpu cc: {}: {}\n", Printable(command[0]), strsignal(WTERMSIG(status)));
  return kCompileError;
}

// The macros are gone by now, so the user's own files are searched.
bool TestsCoreMacros(std::string_view preprocessed) {
  std::set<std::string> files;
  for (const cc::LineMarker& marker : cc::LineMarkersIn(preprocessed)) {
    if (!marker.system_header) files.insert(marker.file);
  }
  return std::ranges::any_of(files, [](const std::string& file) {
    const std::string text = ReadFile(file);
    for (size_t at = 0; (at = text.find("__DAV_", at)) != std::string::npos; ++at) {
      const size_t end = text.find("__", at + 2);
      const std::string_view name = std::string_view(text).substr(at, end - at);
      if (name.ends_with("_VEC") || name.ends_with("_CUBE")) return true;
    }
    return false;
  });
}

int RunStep(std::vector<std::string> command) {
  const auto option = std::ranges::find(command, "-fpreprocessed");
  if (command.end() - option < 2 || !command[0].ends_with("cc1plus")) return Run(command);
  std::string& input = option[1];
  const std::string source = ReadFile(input);
  std::string rewritten;
  try {
    rewritten = cc::Rewrite(source, {.vector_build = TestsCoreMacros(source)});
  } catch (const InvalidArgument& error) {
    fmt::print(stderr, "{}\n", Printable(error.what()));
    return kCompileError;
  }
  if (rewritten == source) return Run(command);
  const TemporaryDirectory directory;
  input = directory.Write(fs::path(input).filename(), rewritten);
  return Run(command);
}

// The folder with include/ and lib/: the program's own in a build tree, its parent once installed.
fs::path FindRoot(const fs::path& program) {
  for (const fs::path& root : {program.parent_path(), program.parent_path().parent_path()}) {
    if (fs::exists(root / "include/vnpu-ascendc/kernel_operator.h")) return root;
  }
  throw InvalidArgument(fmt::format(
      "include/vnpu-ascendc is missing; it belongs beside the folder of {}", program.string()));
}

// The vendor's build generates aclrtlaunch_KERNEL.h for each kernel. Ours are all alike.
std::set<std::string> LaunchHeadersIn(const std::vector<std::string>& files) {
  std::set<std::string> headers;
  for (const std::string& file : files) {
    if (file.ends_with(".o") || file.ends_with(".a") || file.ends_with(".so")) continue;
    const std::string text = ReadFile(file);
    for (size_t at = 0; (at = text.find("aclrtlaunch_", at)) != std::string::npos; ++at) {
      const std::string name = text.substr(at, text.find_first_of("\">/\n", at) - at);
      if (name.ends_with(".h")) headers.insert(name);
    }
  }
  return headers;
}

int Compile(const cc::Invocation& invocation) {
  const fs::path program = fs::read_symlink("/proc/self/exe");
  const fs::path root = FindRoot(program);
  // Line tables let a finding name the line of a raw pointer's access, and stack probes keep a
  // large frame from stepping over the stack's end. The user's options follow, and so overrule
  // these.
  std::vector<std::string> command = {invocation.compiler,
                                      "-g1",
                                      "-fstack-clash-protection",
                                      "-Wno-narrowing",
                                      "-Wno-attributes",
                                      "-D__VNPU_CC__",
                                      "-include",
                                      "vnpu/ascendc/prelude.h"};
  const auto add = [&](std::initializer_list<std::string> more) {
    command.insert(command.end(), more);
  };
#ifdef VNPU_SANITIZER_RUNTIME
  // A sanitized runtime works only if the sanitizer's comes before every other library.
  if (invocation.links && !invocation.inputs.empty()) {
    const fs::path sanitizer = VNPU_SANITIZER_RUNTIME;
    add({"-Wl,--push-state,--no-as-needed", "-Xlinker", sanitizer, "-Wl,--pop-state", "-Xlinker",
         "-rpath", "-Xlinker", sanitizer.parent_path()});
  }
#endif
  command.insert(command.end(), invocation.arguments.begin(), invocation.arguments.end());
  // g++ ignores -I for /usr/include, where -isystem would upset its own order.
  add({"-isystem", root / "include/vnpu-ascendc", "-I", root / "include"});

  // The links will be gone before make looks for them. They lead to a file that has been included
  // once already, so g++ skips them and leaves them out of the dependencies that it writes.
  const fs::path launch_by_name = root / "include/vnpu-ascendc" / kLaunchByName;
  std::optional<TemporaryDirectory> links;
  for (const std::string& header : LaunchHeadersIn(invocation.inputs)) {
    if (!links) add({"-include", kLaunchByName, "-idirafter", links.emplace().path()});
    fs::create_symlink(launch_by_name, links->path() / header);
  }
  if (!invocation.preprocess_only) {
    // g++ splits this option at commas.
    const bool has_comma = program.string().find(',') != std::string::npos;
    const std::string self = has_comma ? fmt::format("/proc/{}/exe", getpid()) : program.string();
    add({"-no-integrated-cpp", "-wrapper", fmt::format("{},cc,{}", self, kStepOption)});
  }
  if (invocation.links && !invocation.inputs.empty()) {
    // Checking what the runtime itself needs would take the linker most of the build's time.
    add({"-L", root / "lib", "-lvnpu_ascendc", "-Xlinker", "-rpath", "-Xlinker", root / "lib",
         "-Wl,--allow-shlib-undefined"});
  }
  return Run(command);
}

}  // namespace

int RunCompiler(const std::vector<std::string>& args) {
  try {
    if (args.size() > 1 && args[0] == kStepOption) return RunStep({args.begin() + 1, args.end()});
    const cc::Invocation invocation = cc::ReadArguments(args);
    if (!invocation.help && !args.empty()) return Compile(invocation);
    fmt::print(args.empty() ? stderr : stdout, "{}", kHelp);
    return args.empty() ? kBadUsage : 0;
  } catch (const std::runtime_error& error) {
    fmt::print(stderr, "vnpu cc: {}\n", Printable(error.what()));
    return kBadUsage;
  }
}

}  // namespace vnpu
