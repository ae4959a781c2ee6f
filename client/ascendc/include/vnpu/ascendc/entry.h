// What the rewriter puts at the start of a kernel: see client/cc/entries.h. Not a stable interface.
#pragma once

#include <cstdint>
#include <type_traits>

namespace vnpu::ascendc {

// Before a launch the host calls the kernel once, to learn about it. That call is the probe, and
// each kernel starts with `if (Probing()) { Declare...; return; }`.
bool Probing();
void DeclareName(const char* name);
void DeclareAutoSync(bool on);
void DeclareCores(int cubes, int vectors);
// For a kernel that states no cores. SetKernelMode overrules it.
void DeclareInferredCores(int cubes, int vectors);
// The code was compiled for vector cores alone.
void DeclareVectorBuild();
void DeclarePointer(const char* name, uintptr_t address);

// Takes several values for a parameter pack.
template <typename... Values>
void DeclareParameter([[maybe_unused]] const char* name, const Values&... values) {
  [[maybe_unused]] const auto declare = [&]([[maybe_unused]] const auto& value) {
    if constexpr (std::is_pointer_v<std::decay_t<decltype(value)>>) {
      DeclarePointer(name, reinterpret_cast<uintptr_t>(value));
    }
  };
  (declare(values), ...);
}

// Sets the system's part of `workspace` aside, and returns the rest. A __kfc_workspace__ parameter
// keeps its value, and the one that HAVE_WORKSPACE picks becomes the rest.
void* SplitWorkspace(const void* workspace);
template <typename T>
void TakeSystemWorkspace(T& workspace) {
  if constexpr (std::is_pointer_v<T> && !std::is_const_v<T>) {
    workspace = static_cast<T>(SplitWorkspace(workspace));
  }
}

// Runs a function as the program starts. Variants keep only the initialisers of this priority.
struct Startup {
  explicit Startup(void (*function)()) { function(); }
};
constexpr int kStartupPriority = 101;

template <typename Task>
struct AtStart {
  static const Startup run;
};
template <typename Task>
const Startup AtStart<Task>::run __attribute__((init_priority(kStartupPriority))) (&Task::Run);

// The same in all variants of a function, and different for each instance of a template.
struct FunctionId {
  uint64_t source;
  const char* signature;
};

struct VariantId {
  bool cube;
  bool has_tiling_key;
  uint64_t tiling_key;
};

using AnyFunction = void (*)();
void OfferAnyTwin(FunctionId function, VariantId variant, AnyFunction twin);
// Null if the first variant suits this core and tiling key. A kernel that `lists_keys` is refused
// under a key for which it has no variant.
AnyFunction FindAnyTwin(FunctionId function, bool lists_keys);
// Stops the launch if a cube core has reached `function`, which cannot hand over to a twin.
void RequireVectorCore(const char* function);

template <typename Function>
void OfferTwin(FunctionId function, VariantId variant, Function* twin) {
  OfferAnyTwin(function, variant, reinterpret_cast<AnyFunction>(twin));
}
template <typename Function>
Function* FindTwin(FunctionId function, bool lists_keys) {
  return reinterpret_cast<Function*>(FindAnyTwin(function, lists_keys));
}

}  // namespace vnpu::ascendc
