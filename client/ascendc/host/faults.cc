#include "client/ascendc/host/faults.h"

#include <fmt/core.h>
#include <ucontext.h>

#include <cerrno>
#include <csignal>
#include <cstdint>
#include <optional>
#include <utility>

#include "client/ascendc/kernel/dry_run.h"
#include "client/ascendc/kernel/kernel_core.h"

namespace vnpu::ascendc {
namespace {

struct sigaction previous_actions[NSIG];
HostAccessHandler host_access_handler = nullptr;

struct Trapped {
  uintptr_t program_counter;
  bool write;
};

Trapped Decode([[maybe_unused]] const siginfo_t& info, [[maybe_unused]] const ucontext_t& context) {
#ifdef __x86_64__
  constexpr greg_t kWriteBit = 2;
  const greg_t* registers = context.uc_mcontext.gregs;
  return {static_cast<uintptr_t>(registers[REG_RIP]), (registers[REG_ERR] & kWriteBit) != 0};
#else
  // An access is taken for a read until it traps again. A core's own view sees to that itself.
  thread_local const void* last_address = nullptr;
  const bool again = info.si_addr == last_address;
  last_address = again ? nullptr : info.si_addr;
  const std::optional<AddressSpace::Place> place = AddressSpace::Get().Locate(info.si_addr);
  return {0, again && place && place->view == 0};
#endif
}

[[noreturn]] void FaultOutsideGm(KernelCore& core, uintptr_t address, bool write) {
  // LocalTensor::GetPhyAddr gives an offset, and no process has memory that low.
  constexpr uintptr_t kLargestLocalMemory = 1 << 20;
  const char* verb = write ? "writes" : "reads";
  if (address < kLargestLocalMemory) {
    core.Fault(FindingKind::kIllegalInstruction,
               fmt::format("a raw pointer {} address {}, so it is null or points into a local "
                           "memory; vnpu reaches those only through a LocalTensor",
                           verb, address));
  }
  core.Fault(FindingKind::kOutOfBounds,
             fmt::format("a raw pointer {} address {:#x}, which is not memory", verb, address));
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

// The signal comes from the user's own loads and stores, never from inside the runtime or the
// allocator, so the handler may lock and allocate.
void OnBadAddress(int signal, siginfo_t* info, void* context) {
  if (info->si_code <= 0) return PassOn(signal, info, context);
  LeaveDryRun();
  const int saved_errno = errno;
  const std::optional<AddressSpace::Place> place = AddressSpace::Get().Locate(info->si_addr);
  const Trapped trapped = Decode(*info, *static_cast<const ucontext_t*>(context));
  if (KernelCore* core = KernelCore::CurrentOrNull()) {
    core->CheckStack(info->si_addr);
    if (!place) FaultOutsideGm(*core, reinterpret_cast<uintptr_t>(info->si_addr), trapped.write);
    core->ServeRawAccess(*place, trapped.write, trapped.program_counter);
  } else if (!place || !host_access_handler(place->position, trapped.write)) {
    PassOn(signal, info, context);
  }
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
                  : "the kernel reached a trap, as g++ leaves for a division by zero, a null "
                    "pointer or a missing return");
}

void Handle(int signal, void (*handler)(int, siginfo_t*, void*)) {
  struct sigaction action = {};
  action.sa_sigaction = handler;
  // The handler may leave by a jump, which would keep the signal blocked.
  action.sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK;
  sigaction(signal, &action, &previous_actions[signal]);
}

}  // namespace

void CatchFaults(HostAccessHandler handler) {
  if (std::exchange(host_access_handler, handler) != nullptr) return;
  AddressSpace::Get();
  Handle(SIGSEGV, OnBadAddress);
  Handle(SIGFPE, OnBadInstruction);
  Handle(SIGILL, OnBadInstruction);
}

}  // namespace vnpu::ascendc
