#pragma once

#include <csignal>
#include <cstdint>

namespace vnpu::ascendc {

// Tells when the calling thread's stack is running out.
class StackLimit {
 public:
  static StackLimit OfThisThread();

  // Whether `address` is in the last part of the stack, which the runtime needs, or just past it.
  bool IsReachedBy(const void* address) const {
    return reinterpret_cast<uintptr_t>(address) - from_ < bytes_;
  }

 private:
  StackLimit();

  uintptr_t from_ = 0;
  uintptr_t bytes_ = 0;
};

// While it lives, the calling thread handles signals on a stack apart, so also when its own is
// full.
class SignalStack {
 public:
  SignalStack();
  SignalStack(const SignalStack&) = delete;
  SignalStack& operator=(const SignalStack&) = delete;
  ~SignalStack();

 private:
  void* memory_;
  stack_t previous_ = {};
};

}  // namespace vnpu::ascendc
