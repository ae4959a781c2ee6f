#include "client/ascendc/host/faults.h"

#include <fmt/core.h>
#include <ucontext.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <mutex>
#include <optional>

#include "client/ascendc/kernel/dry_run.h"
#include "client/ascendc/kernel/kernel_core.h"
#include "client/ascendc/support/address_space.h"
#include "client/ascendc/support/modules.h"

namespace vnpu::ascendc {
namespace {

// Hardly any program uses it, and gdb passes it on in silence.
constexpr int kStopSignal = SIGURG;

struct sigaction previous_actions[NSIG];
std::atomic<HostAccessHandler> host_access_handler = nullptr;

// What only some processors tell.
struct Interrupted {
  uintptr_t address = 0;
  bool write = false;
};

Interrupted Decode(const void* context) {
  [[maybe_unused]] const mcontext_t& machine = static_cast<const ucontext_t*>(context)->uc_mcontext;
#if defined(__x86_64__)
  constexpr greg_t kWriteBit = 2;
  return {static_cast<uintptr_t>(machine.gregs[REG_RIP]),
          (machine.gregs[REG_ERR] & kWriteBit) != 0};
#elif defined(__aarch64__)
  return {machine.pc};
#else
  return {};
#endif
}

[[noreturn]] void FaultAt(KernelCore& core, const void* address, bool write) {
  core.CheckStack(address);
  const char* verb = write ? "writes" : "reads";
  if (AddressSpace::Get().PositionOf(address)) {
    core.Fault(FindingKind::kIllegalInstruction,
               fmt::format("code that vnpu cc could not instrument {} GM: a function of the C "
                           "library, or a source compiled by g++ with a sanitizer",
                           verb));
  }
  const auto number = reinterpret_cast<uintptr_t>(address);
  if (number < kLocalAddresses) {
    core.Fault(FindingKind::kIllegalInstruction,
               fmt::format("a raw pointer {} address {}, so it is null, or points into a local "
                           "memory from code that vnpu cc did not instrument",
                           verb, number));
  }
  core.Fault(FindingKind::kOutOfBounds,
             fmt::format("a raw pointer {} address {:#x}, which is not memory", verb, number));
}

void PassOn(int signal, siginfo_t* info, void* context) {
  const struct sigaction& previous_action = previous_actions[signal];
  if ((previous_action.sa_flags & SA_SIGINFO) != 0) {
    previous_action.sa_sigaction(signal, info, context);
    return;
  }
  sigaction(signal, &previous_action, nullptr);
  // A real fault happens again on return.
  if (info->si_code <= 0) raise(signal);
}

// The signal comes from the user's own loads and stores, never from inside the allocator or under
// a lock of the runtime's, so the handler may lock and allocate.
void OnBadAddress(int signal, siginfo_t* info, void* context) {
  if (info->si_code <= 0) return PassOn(signal, info, context);
  LeaveDryRun();
  const bool write = Decode(context).write;
  if (KernelCore* core = KernelCore::CurrentOrNull()) FaultAt(*core, info->si_addr, write);
  const int saved_errno = errno;
  const std::optional<int64_t> position = AddressSpace::Get().PositionOf(info->si_addr);
  if (!position || !host_access_handler.load()(*position, write)) PassOn(signal, info, context);
  errno = saved_errno;
}

void OnBadInstruction(int signal, siginfo_t* info, void* context) {
  if (info->si_code <= 0) return PassOn(signal, info, context);
  LeaveDryRun();
  KernelCore* core = KernelCore::CurrentOrNull();
  if (core == nullptr) return PassOn(signal, info, context);
  core->Fault(FindingKind::kIllegalInstruction,
              signal == SIGFPE
                  ? "an integer is divided by zero, or the quotient does not fit its type"
                  : "the kernel reached a trap, as compilers leave for a division by zero, a null "
                    "pointer or a missing return");
}

void OnStopSignal(int /*signal*/, siginfo_t* /*info*/, void* context) {
  KernelCore* core = KernelCore::CurrentOrNull();
  if (core == nullptr) return;
  core->SampleStack();
  // A library may hold a lock.
  if (IsInKernelModule(Decode(context).address)) core->LeaveIfAskedTo();
}

void Handle(int signal, void (*handler)(int, siginfo_t*, void*)) {
  struct sigaction action = {};
  action.sa_sigaction = handler;
  // The handler may leave by a jump, which would keep the signal blocked.
  action.sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK | SA_RESTART;
  sigaction(signal, &action, &previous_actions[signal]);
}

}  // namespace

void CatchFaults(HostAccessHandler handler) {
  if (host_access_handler.exchange(handler) != nullptr) return;
  AddressSpace::Get();
  Handle(SIGSEGV, OnBadAddress);
  Handle(SIGFPE, OnBadInstruction);
  Handle(SIGILL, OnBadInstruction);
#ifdef __aarch64__
  Handle(SIGTRAP, OnBadInstruction);  // What __builtin_trap raises there.
#endif
}

void SignalToStop(pthread_t thread) {
  if (host_access_handler == nullptr) return;
  static std::once_flag once;
  std::call_once(once, Handle, kStopSignal, OnStopSignal);
  pthread_kill(thread, kStopSignal);
}

}  // namespace vnpu::ascendc
