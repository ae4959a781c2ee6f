#include "client/ascendc/support/thread_stack.h"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <mutex>
#include <vector>

#include "client/ascendc/support/address_space.h"

namespace vnpu::ascendc {
namespace {

// Enough to call the server and to read line tables.
constexpr size_t kRuntimeBytes = 256 << 10;
// Untouched pages cost nothing.
constexpr size_t kSignalStackBytes = 4 * kRuntimeBytes;

// Mapping a stack takes longer than a short kernel, so those that are not in use are kept.
class SpareStacks {
 public:
  static SpareStacks& Get() {
    static SpareStacks& stacks = *new SpareStacks;  // Exit handlers may launch kernels.
    return stacks;
  }

  // MAP_FAILED if there is none to be had.
  void* Take() {
    const std::scoped_lock lock(mutex_);
    if (stacks_.empty()) return Map();
    void* stack = stacks_.back();
    stacks_.pop_back();
    return stack;
  }

  void GiveBack(void* stack) {
    const std::scoped_lock lock(mutex_);
    stacks_.push_back(stack);
  }

 private:
  static void* Map() {
    void* stack = mmap(nullptr, kSignalStackBytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
    if (stack != MAP_FAILED) mprotect(stack, PageBytes(), PROT_NONE);
    return stack;
  }

  std::mutex mutex_;
  std::vector<void*> stacks_;
};

}  // namespace

StackLimit StackLimit::OfThisThread() {
  thread_local const StackLimit limit;
  return limit;
}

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

SignalStack::SignalStack() : memory_(SpareStacks::Get().Take()) {
  if (memory_ == MAP_FAILED) return;  // Only an overflow then goes unexplained.
  const stack_t stack = {.ss_sp = memory_, .ss_flags = 0, .ss_size = kSignalStackBytes};
  sigaltstack(&stack, &previous_);
}

SignalStack::~SignalStack() {
  if (memory_ == MAP_FAILED) return;
  sigaltstack(&previous_, nullptr);
  SpareStacks::Get().GiveBack(memory_);
}

}  // namespace vnpu::ascendc
