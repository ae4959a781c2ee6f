#include "client/ascendc/kernel/cpu_timer.h"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <utility>

namespace vnpu::ascendc {
namespace {

// Hardly any program uses it, and gdb passes it on in silence.
constexpr int kSignal = SIGURG;

constinit thread_local std::atomic<const std::function<void()>*> current_tick = nullptr;

void OnSignal(int /*signal*/) {
  const int saved_errno = errno;
  if (const std::function<void()>* tick = current_tick) (*tick)();
  errno = saved_errno;
}

bool InstallHandler() {
  struct sigaction action = {};
  action.sa_handler = OnSignal;
  action.sa_flags = SA_RESTART | SA_ONSTACK;
  return sigaction(kSignal, &action, nullptr) == 0;
}

}  // namespace

CpuTimer::CpuTimer(std::chrono::nanoseconds period, std::function<void()> tick)
    : tick_(std::move(tick)) {
  static const bool kInstalled = InstallHandler();
  sigevent event = {};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = kSignal;
  event._sigev_un._tid = gettid();  // glibc 2.36 has no other name for it.
  timer_t timer = {};
  if (!kInstalled || timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) != 0) return;
  timer_ = timer;
  current_tick = &tick_;
  const auto seconds = std::chrono::floor<std::chrono::seconds>(period);
  const timespec each = {.tv_sec = seconds.count(), .tv_nsec = (period - seconds).count()};
  const itimerspec setting = {.it_interval = each, .it_value = each};
  timer_settime(timer, 0, &setting, nullptr);
}

CpuTimer::~CpuTimer() {
  current_tick = nullptr;
  if (timer_) timer_delete(*timer_);
}

}  // namespace vnpu::ascendc
