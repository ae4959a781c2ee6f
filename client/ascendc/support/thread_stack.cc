#include "client/ascendc/support/thread_stack.h"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>

#include "client/ascendc/support/address_space.h"

namespace vnpu::ascendc {
namespace {

// Enough to call the server and to read line tables.
constexpr size_t kRuntimeBytes = 256 << 10;
// Untouched pages cost nothing.
constexpr size_t kSignalStackBytes = 4 * kRuntimeBytes;

}  // namespace

StackLimit::StackLimit() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return;
  void* lowest = nullptr;
  size_t size = 0;
  size_t guard = 0;
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_getguardsize(&attributes, &guard);
  pthread_attr_destroy(&attributes);
  from_ = reinterpret_cast<uintptr_t>(lowest) - guard;
  bytes_ = guard + std::min(kRuntimeBytes, size / 4);
}

SignalStack::SignalStack()
    : memory_(mmap(nullptr, kSignalStackBytes, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0)) {
  if (memory_ == MAP_FAILED) return;  // Only an overflow then goes unexplained.
  mprotect(memory_, PageBytes(), PROT_NONE);
  const stack_t stack = {.ss_sp = memory_, .ss_flags = 0, .ss_size = kSignalStackBytes};
  sigaltstack(&stack, &previous_);
}

SignalStack::~SignalStack() {
  if (memory_ == MAP_FAILED) return;
  sigaltstack(&previous_, nullptr);
  munmap(memory_, kSignalStackBytes);
}

}  // namespace vnpu::ascendc
