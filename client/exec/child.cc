#include "client/exec/child.h"

#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <system_error>

#include "client/cc/process.h"
#include "common/base/text.h"

namespace vnpu::exec {
namespace {

constexpr int kCannotRun = 126;
constexpr int kNotFound = 127;
constexpr int kSignalled = 128;

[[noreturn]] void Become(std::vector<std::string>& command, std::vector<std::string>& environment) {
  // Set first, so that the search for the command sees the new PATH.
  std::vector<char*> variables = cc::PointersTo(environment);
  environ = variables.data();
  execvp(command[0].c_str(), cc::PointersTo(command).data());
  const int error = errno;
  fmt::print(stderr, "vnpu exec: cannot run {}: {}\n", Printable(command[0]), std::strerror(error));
  _exit(error == ENOENT ? kNotFound : kCannotRun);
}

}  // namespace

int RunChild(std::vector<std::string> command, std::vector<std::string> environment) {
  sigset_t awaited;
  sigemptyset(&awaited);
  for (const int number : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM}) sigaddset(&awaited, number);
  sigset_t original;
  sigprocmask(SIG_BLOCK, &awaited, &original);
  std::signal(SIGCHLD, SIG_DFL);  // Were it ignored, the child's status would be lost.

  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (child == 0) {
    sigprocmask(SIG_SETMASK, &original, nullptr);
    Become(command, environment);
  }

  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t signal;
    if (sigwaitinfo(&awaited, &signal) < 0 || signal.si_signo == SIGCHLD) continue;
    // What the terminal sends has reached the child already.
    if (signal.si_code != SI_KERNEL) kill(child, signal.si_signo);
  }
  return WIFSIGNALED(status) ? kSignalled + WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace vnpu::exec
