// What `kernel<<<...>>>(...)`, ICPU_RUN_KF and ACLRT_LAUNCH_KERNEL become.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <type_traits>

#include "vnpu/ascendc/entry.h"
#include "vnpu/ascendc/parameter_type.h"
#include "vnpu/ascendc/runtime.h"

namespace vnpu::ascendc {

// Gives the whole program its default chip. Returns true.
bool DeclareChip(const char* name);

// Runs `call(context)` on every core, and returns when all are done. The first form is checked as
// a launch that comes after all other work, and that the host waits for.
void RunKernel(void (*call)(const void*), const void* context, int64_t blocks, Line line);
void RunKernel(void (*call)(const void*), const void* context, int64_t blocks, const void* stream,
               Line line);

// In the place of a launch's second setting, asks for that first form.
struct HostWaits {};

// Hosts hold device memory as void*, and the vendor's launch takes that for any pointer.
struct UntypedPointer {
  template <typename T>
  operator T*() const {
    return static_cast<T*>(address);
  }

  void* address;
};

inline UntypedPointer Loosened(void* address) { return {address}; }
template <typename T>
T Loosened(T argument) {
  return argument;
}

template <typename Kernel>
class Launcher {
 public:
  template <typename Control = int>
  Launcher(Kernel kernel, int64_t blocks, Control /*control*/ = {}, const void* stream = {},
           Line line = {})
      : kernel_(kernel),
        blocks_(blocks),
        stream_(stream),
        host_waits_(std::is_same_v<Control, HostWaits>),
        line_(line) {}

  template <typename... Arguments>
  void operator()(Arguments... arguments) const {
    if constexpr (std::is_invocable_v<const Kernel&, Arguments...>) {
      Run([&] { kernel_(arguments...); });
    } else {
      Run([&] { kernel_(Loosened(arguments)...); });
    }
  }

 private:
  template <typename Call>
  void Run(const Call& call) const {
    const auto run = [](const void* context) { (*static_cast<const Call*>(context))(); };
    if (host_waits_) return RunKernel(run, &call, blocks_, line_);
    RunKernel(run, &call, blocks_, stream_, line_);
  }

  Kernel kernel_;
  int64_t blocks_;
  const void* stream_;
  bool host_waits_;
  Line line_;
};

// An argument for a kernel that is known only by name, and so has no declaration to convert it.
struct LooseArgument {
  template <typename T>
  LooseArgument(const T& value) {
    if constexpr (std::is_convertible_v<T, const void*>) {
      address = value;
    } else if constexpr (std::is_class_v<T>) {
      address = &value;
      bytes = sizeof(T);
    } else {
      number = static_cast<long double>(value);
    }
  }

  // The vendor's generated launchers take a struct by its address.
  template <typename T>
  T As() const {
    if constexpr (std::is_pointer_v<T>) {
      return reinterpret_cast<T>(const_cast<void*>(address));
    } else if constexpr (std::is_class_v<T>) {
      return *static_cast<const T*>(address);
    } else if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(number);
    } else {
      return static_cast<T>(static_cast<__int128_t>(number));
    }
  }

  const void* address = nullptr;
  size_t bytes = 0;        // Of a struct that was passed by value.
  long double number = 0;  // Holds any 64-bit integer exactly.
};

struct NamedKernel {
  const char* name;
  bool is_inline;
  void (*function)();
  void (*call)(void (*function)(), const LooseArgument* arguments);
  // The same, with the address of a value of each parameter's own type.
  void (*call_exactly)(void (*function)(), const void* const* values);
  std::initializer_list<ParameterType> parameters;
  const char* parameter_names;  // Separated by ", ". Empty if they are not known.
};

void Register(const NamedKernel& kernel);
void RunNamedKernel(const char* name, int64_t blocks, const void* stream,
                    std::initializer_list<LooseArgument> arguments, Line line);

struct KernelRegistrar {
  template <typename... Parameters>
  void operator()(void (*kernel)(Parameters...)) const {
    const auto call = [](void (*function)(), [[maybe_unused]] const LooseArgument* next) {
      // Braces evaluate from left to right.
      Call<Parameters...>{function, next++->As<std::decay_t<Parameters>>()...};
    };
    const auto call_exactly = [](void (*function)(), [[maybe_unused]] const void* const* next) {
      Call<Parameters...>{function, *static_cast<const std::decay_t<Parameters>*>(*next++)...};
    };
    Register({name,
              is_inline,
              reinterpret_cast<void (*)()>(kernel),
              call,
              call_exactly,
              {TypeOfParameter<Parameters>()...},
              parameter_names});
  }

  template <typename... Parameters>
  struct Call {
    Call(void (*function)(), std::decay_t<Parameters>... arguments) {
      reinterpret_cast<void (*)(Parameters...)>(function)(static_cast<Parameters>(arguments)...);
    }
  };

  const char* name;
  bool is_inline = false;
  const char* parameter_names = "";
};

// `offer` hands the kernel to a KernelRegistrar, which cannot take a template or an overload set.
template <typename Offer>
void RegisterKernel([[maybe_unused]] KernelRegistrar registrar, [[maybe_unused]] Offer offer) {
  if constexpr (std::is_invocable_v<Offer, KernelRegistrar>) offer(registrar);
}

// What aclrtlaunch_NAME takes for the parameter in `Function`: void* for any pointer, and a struct
// by its address.
template <typename Function>
struct HostArgumentOf;
template <typename T>
struct HostArgumentOf<void(T)> {
  using Plain = std::decay_t<T>;
  using Type = std::conditional_t<std::is_pointer_v<Plain> || std::is_class_v<Plain>, void*, Plain>;
};
template <typename Function>
using HostArgument = typename HostArgumentOf<Function>::Type;

// A first parameter that learns its caller's line, since none can follow a parameter pack.
struct BlocksAt {
  BlocksAt(int64_t count, Line line = {}) : count(count), line(line) {}

  int64_t count;
  Line line;
};

class NamedLauncher {
 public:
  explicit NamedLauncher(const char* name, Line line = {}) : name_(name), line_(line) {}

  template <typename... Arguments>
  uint32_t operator()(int64_t blocks, const void* stream, const Arguments&... arguments) const {
    RunNamedKernel(name_, blocks, stream, {arguments...}, line_);
    return 0;
  }

 private:
  const char* name_;
  Line line_;
};

}  // namespace vnpu::ascendc
