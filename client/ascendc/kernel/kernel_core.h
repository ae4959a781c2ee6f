// One core of a running kernel: its thread's link to the server, and its registers.
#pragma once

#include <any>
#include <csetjmp>
#include <cstdint>
#include <exception>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <typeindex>
#include <vector>

#include "client/ascendc/kernel/core_view.h"
#include "client/ascendc/kernel/host_view.h"
#include "client/ascendc/kernel/registers.h"
#include "client/ascendc/support/thread_stack.h"
#include "client/lib/issuer.h"
#include "client/lib/kernel_context.h"
#include "common/isa/chip.h"
#include "vnpu/ascendc/element.h"
#include "vnpu/ascendc/runtime.h"
#include "vnpu/device.h"

namespace vnpu::ascendc {

struct CoreChoice {
  KernelType type;
  bool by_tiling_key;
};

struct LaunchContext {
  const Chip& chip;
  CoreChoice cores;
  int blocks;
  Line line;
  const KernelContext& kernel;
  bool several_ranks;
  const Device& device;
  HostView& host_view;
};

// A stopped core leaves its kernel by a jump rather than an exception: kernels have destructors
// that issue instructions, are often built without exceptions, and may be stopped in a signal
// handler.
class KernelCore {
 public:
  KernelCore(Issuer& issuer, const LaunchContext& launch);

  // Fails if this thread runs no kernel.
  static KernelCore& Current() {
    if (current_ == nullptr) NoCore();
    // An overflow further in could strike while a lock is held.
    current_->CheckStack(__builtin_frame_address(0));
    return *current_;
  }
  static KernelCore* CurrentOrNull() { return current_; }

  // Throws what stopped the kernel, if anything did.
  void Run(const std::function<void()>& kernel);

  void Post(const Instruction& instruction, Line line);
  uint64_t Evaluate(const Instruction& instruction, Line line);
  // These leave the kernel without unwinding, so they take the message over.
  [[noreturn]] void Fault(FindingKind kind, std::string&& message, Line line);
  // For code that has no line to give.
  [[noreturn]] void Fault(FindingKind kind, std::string&& message);
  // Stops the launch if `address` is at the end of this core's stack.
  void CheckStack(const void* address) {
    if (!stack_limit_.IsReachedBy(address)) return;
    Fault(FindingKind::kOutOfBounds,
          "the kernel overflows its stack, by deep recursion or large local variables");
  }
  // Serves a raw access to device memory that trapped, or stops the launch.
  void ServeRawAccess(const AddressSpace::Place& place, bool write, uintptr_t program_counter);

  const LaunchContext& launch() const { return launch_; }
  const Chip& chip() const { return launch_.chip; }
  // Both are false on a coupled chip.
  bool is_cube() const { return kind_ == CoreKind::kAic; }
  bool is_vector() const { return chip().split() && !is_cube(); }
  bool Has(Pipe pipe) const { return chip().PipesOf(kind_).Has(pipe); }
  int64_t BytesOf(Memory memory) const { return chip().BytesOf(memory, kind_); }
  // Among the cores of its kind: in the launch, and in a block.
  int index() const { return index_; }
  int per_block() const { return per_block_; }
  int view() const { return view_.number(); }

  // This core's one T, value-initialised at its first use in a launch.
  template <typename T>
  T& State() {
    std::any& state = states_[typeid(T)];
    return state.has_value() ? *std::any_cast<T>(&state) : state.emplace<T>();
  }

  Registers registers;
  KernelContext context;  // The names that findings give to the kernel and its memory.
  std::vector<const DeferredRead*> deferred_reads;
  std::string unfinished_line;  // Of printf's output.

 private:
  [[noreturn]] static KernelCore& NoCore();

  Where WhereOf(Line line);
  void CallUntilStopped(const std::function<void()>& kernel);
  // Makes the accesses that the kernel's code has already passed. False if this core skips
  // `instruction`.
  bool Prepare(const Instruction& instruction, Line line);
  template <typename Action>
  auto OrStop(Action action);

  static constinit thread_local KernelCore* current_;

  Issuer& issuer_;
  const LaunchContext& launch_;
  CoreKind kind_;
  int index_;
  int per_block_;
  StackLimit stack_limit_;
  std::string fault_message_;
  SignalStack signal_stack_;
  CoreView view_;
  std::map<std::type_index, std::any> states_;
  Line last_line_;
  std::exception_ptr stop_reason_;
  sigjmp_buf stop_;
};

[[noreturn]] void Fault(FindingKind kind, std::string&& message, Line line);

}  // namespace vnpu::ascendc
