#include "client/ascendc/host/termination.h"

#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <thread>

namespace vnpu::ascendc {
namespace {

using Clock = std::chrono::steady_clock;

// `timeout` and other wrappers send one signal twice: to their child, and to its group.
constexpr std::chrono::seconds kEchoTime(1);

std::atomic<int> first_signal = 0;
std::atomic<Clock::time_point> first_time = Clock::time_point::max();
pid_t process = 0;
sem_t signalled;

[[noreturn]] void DieOf(int signal) {
  std::signal(signal, SIG_DFL);
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_UNBLOCK, &all, nullptr);
  raise(signal);
  _exit(128 + signal);  // A container's first process is immune to it.
}

void OnSignal(int signal) {
  if (getpid() != process) DieOf(signal);
  if (int none = 0; first_signal.compare_exchange_strong(none, signal)) {
    first_time = Clock::now();
    sem_post(&signalled);
  } else if (Clock::now() - kEchoTime > first_time.load()) {
    DieOf(signal);
  }
}

}  // namespace

void OnTermination(void (*wind_up)()) {
  process = getpid();
  sem_init(&signalled, 0, 0);
  std::thread([wind_up] {
    while (sem_wait(&signalled) != 0) {
    }
    wind_up();
  }).detach();
  for (const int signal : {SIGINT, SIGTERM}) {
    struct sigaction action = {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_DFL) continue;
    action.sa_handler = OnSignal;
    action.sa_flags = SA_RESTART;
    sigaction(signal, &action, nullptr);
  }
}

const char* TerminationReason() {
  if (first_signal == 0) return nullptr;
  return first_signal == SIGINT ? "interrupted by SIGINT" : "interrupted by SIGTERM";
}

void DieOfSignal() { DieOf(first_signal); }

}  // namespace vnpu::ascendc
