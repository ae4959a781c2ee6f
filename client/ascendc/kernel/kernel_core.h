// One core of a running kernel: its thread's link to the server, and its registers.
#pragma once

#include <pthread.h>

#include <any>
#include <array>
#include <atomic>
#include <csetjmp>
#include <csignal>
#include <cstdint>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <typeindex>
#include <utility>
#include <vector>

#include "client/ascendc/kernel/call_paths.h"
#include "client/ascendc/kernel/registers.h"
#include "client/ascendc/support/thread_stack.h"
#include "client/lib/issuer.h"
#include "client/lib/kernel_context.h"
#include "common/isa/chip.h"
#include "vnpu/ascendc/element.h"
#include "vnpu/ascendc/runtime.h"

namespace vnpu::ascendc {

class GmMirror;

struct CoreChoice {
  KernelType type;
  bool by_tiling_key;
};

struct LaunchContext {
  const Chip& chip;
  CoreChoice cores;
  int blocks;
  Line line;
  KernelContext kernel;
  std::shared_ptr<GmMirror> mirror;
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
  // For a raw access, whose line comes from its path.
  void PostAt(const Instruction& instruction, const CallPath& path);
  uint64_t EvaluateAt(const Instruction& instruction, const CallPath& path);
  const CallPath& CurrentPath() { return paths_.Current(); }
  void Warn(const Warning& warning, Line line, const CallPath& path);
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
  // If `action` throws, the core leaves its kernel and Run throws that.
  template <typename Action>
  auto OrStop(Action action) {
    try {
      const RuntimeCall call(*this);
      return action();
    } catch (...) {
      stop_reason_ = std::current_exception();
    }
    Leave();
  }

  // The accesses that the kernel's code has passed, but that have not been issued.
  void ReadDeferred() {
    while (!deferred_reads.empty()) deferred_reads.front()->Get();
  }
  void FinishRawAccess() {
    if (finish_raw_access != nullptr) finish_raw_access(*this);
  }

  // For a kernel that runs on after its launch is over. Any thread may ask. The core's own does the
  // rest, also in a signal handler.
  void RequestStop() { stop_requested_ = true; }
  void LeaveIfAskedTo() {
    if (stop_requested_ && runtime_calls_ <= kAroundTheKernel) Leave();
  }
  void SampleStack();
  pthread_t thread() const { return thread_; }
  bool was_stopped() const { return was_stopped_; }
  // Where its stack was sampled, or else its last instruction.
  Line LastLine() const;

  const LaunchContext& launch() const { return launch_; }
  const Chip& chip() const { return launch_.chip; }
  // Both are false on a coupled chip.
  bool is_cube() const { return kind_ == CoreKind::kAic; }
  bool is_vector() const { return chip().split() && !is_cube(); }
  // A mix kernel is one source for both kinds of core, and each skips the other's work.
  bool Skips(const Instruction& instruction) const;
  bool Has(Pipe pipe) const { return chip().PipesOf(kind_).Has(pipe); }
  int64_t BytesOf(Memory memory) const { return chip().BytesOf(memory, kind_); }
  // Among the cores of its kind: in the launch, and in a block.
  int index() const { return index_; }
  int per_block() const { return per_block_; }
  // Among all cores of the launch.
  int number() const { return number_; }

  // This core's one T, value-initialised at its first use in a launch.
  template <typename T>
  T& State() {
    std::any& state = states_[typeid(T)];
    return state.has_value() ? *std::any_cast<T>(&state) : state.emplace<T>();
  }

  Registers registers;
  KernelContext context;  // The names that findings give to the kernel and its memory.
  std::vector<const DeferredRead*> deferred_reads;
  // Set while a raw access is under way. It must clear itself.
  void (*finish_raw_access)(KernelCore& core) = nullptr;
  std::optional<Line> skipped_vector_work;  // The first that a cube core passed over.
  std::string unfinished_line;              // Of printf's output.

 private:
  // Such a call may be doing the device's work, and reach the user's own `operator new` from there.
  struct RuntimeCall {
    explicit RuntimeCall(KernelCore& core) : calls(core.runtime_calls_) { calls = calls + 1; }
    ~RuntimeCall() { calls = calls - 1; }
    volatile std::sig_atomic_t& calls;
  };
  static constexpr int kAroundTheKernel = 1;

  [[noreturn]] static KernelCore& NoCore();

  void CallUntilStopped(const std::function<void()>& kernel);
  [[noreturn]] void Leave();
  Where WhereOf(Line line, const CallPath& path) const;
  // Call before issuing `instruction`. False if this core skips it.
  bool Prepare(const Instruction& instruction, Line line);
  void Post(const Instruction& instruction, Line line, const CallPath& path);
  uint64_t Evaluate(const Instruction& instruction, Line line, const CallPath& path);
  [[noreturn]] void Fault(FindingKind kind, std::string&& message, Line line, const CallPath& path);

  static constinit thread_local KernelCore* current_;

  Issuer& issuer_;
  const LaunchContext& launch_;
  int number_;
  CoreKind kind_;
  int index_;
  int per_block_;
  StackLimit stack_limit_ = StackLimit::OfThisThread();
  std::string fault_message_;
  CallPaths paths_;
  std::map<std::type_index, std::any> states_;
  Line last_line_;
  std::exception_ptr stop_reason_;
  sigjmp_buf stop_;

  pthread_t thread_ = pthread_self();
  bool was_stopped_ = false;
  std::atomic<bool> stop_requested_ = false;
  volatile std::sig_atomic_t runtime_calls_ = 0;
  std::atomic<bool> sampling_ = false;
  std::array<uintptr_t, 32> sample_;
  std::atomic<size_t> sample_size_ = 0;
};

[[noreturn]] void Fault(FindingKind kind, std::string&& message, Line line);

}  // namespace vnpu::ascendc
