#include "client/cc/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "common/base/file.h"
#include "common/base/text.h"
#include "vnpu/error.h"

namespace vnpu::cc {

namespace fs = std::filesystem;

constexpr int kNewFile = O_WRONLY | O_CREAT | O_TRUNC;
constexpr mode_t kOwnerOnly = 0600;

std::vector<char*> PointersTo(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

void Run(Command command, const fs::path& output) {
  const std::vector<char*> pointers = PointersTo(command);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (!output.empty()) {
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(), kNewFile, kOwnerOnly);
  }
  pid_t child = 0;
  const int error = posix_spawnp(&child, pointers[0], &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw InvalidArgument(fmt::format("cannot run {}: {}", command[0], std::strerror(error)));
  }

  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (WIFSIGNALED(status)) {
    fmt::print(stderr, "vnpu cc: {}: {}\n", Printable(command[0]), strsignal(WTERMSIG(status)));
  }
  if (status != 0) throw StepFailed();
}

std::string ReadIfRegular(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) ? ReadFile(path) : "";
}

TemporaryDirectory::TemporaryDirectory() {
  std::string name = fs::temp_directory_path() / "vnpu-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw InvalidArgument(fmt::format("cannot make {}: {}", name, std::strerror(errno)));
  }
  path_ = name;
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

StderrToFile::StderrToFile(const fs::path& file)
    : original_(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0)) {
  const int opened = open(file.c_str(), kNewFile, kOwnerOnly);
  dup2(opened, STDERR_FILENO);
  close(opened);
}

StderrToFile::~StderrToFile() {
  dup2(original_, STDERR_FILENO);
  close(original_);
}

}  // namespace vnpu::cc
