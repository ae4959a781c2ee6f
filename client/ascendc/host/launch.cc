// Launching a kernel.
#include "vnpu/ascendc/launch.h"

#include <fmt/core.h>

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "client/ascendc/host/calls.h"
#include "client/ascendc/host/probe.h"
#include "vnpu/ascendc/system.h"

namespace vnpu::ascendc {
namespace {

struct Registered {
  void (*function)();
  void (*call)(void (*function)(), const LooseArgument* arguments);
  std::vector<size_t> struct_bytes;
  bool ambiguous = false;
};

struct Registry {
  std::mutex mutex;
  std::map<std::string, Registered> kernels;
};

Registry& TheRegistry() {
  static Registry registry;
  return registry;
}

Registered FindKernel(const char* name) {
  const std::scoped_lock lock(TheRegistry().mutex);
  const auto found = TheRegistry().kernels.find(name);
  if (found == TheRegistry().kernels.end()) {
    throw InvalidArgument(fmt::format(
        "the program has no kernel '{}' that vnpu cc compiled and that is not a template", name));
  }
  if (found->second.ambiguous) {
    throw InvalidArgument(fmt::format("the program has several kernels named '{}'", name));
  }
  return found->second;
}

void CheckArguments(const char* name, const Registered& kernel,
                    std::initializer_list<LooseArgument> arguments) {
  if (arguments.size() != kernel.struct_bytes.size()) {
    throw InvalidArgument(fmt::format("kernel '{}' takes {} arguments, not {}", name,
                                      kernel.struct_bytes.size(), arguments.size()));
  }
  for (size_t i = 0; i < arguments.size(); ++i) {
    const LooseArgument& argument = std::data(arguments)[i];
    const size_t wanted = kernel.struct_bytes[i];
    const bool fits =
        argument.bytes != 0 ? argument.bytes == wanted : wanted == 0 || argument.address != nullptr;
    if (!fits) {
      throw InvalidArgument(
          fmt::format("argument {} does not have the type that kernel '{}' takes", i + 1, name));
    }
  }
}

void ProbeAndLaunch(const std::function<void()>& kernel, int64_t blocks, Line line) {
  KernelLaunch launch{kernel, blocks, line};
  launch.choose_cores = [&] { return ProbeKernel(launch); };
  LaunchKernel(launch);
}

}  // namespace

void RunKernel(void (*call)(const void*), const void* context, int64_t blocks, Line line) {
  ProbeAndLaunch([&] { call(context); }, blocks, line);
}

void* SplitWorkspace(const void* workspace) {
  auto* whole = static_cast<uint8_t*>(const_cast<void*>(workspace));
  AscendC::SetSysWorkspace(whole);
  return AscendC::GetUserWorkspace(whole);
}

void Register(const NamedKernel& kernel) {
  const std::scoped_lock lock(TheRegistry().mutex);
  const auto entry =
      TheRegistry()
          .kernels
          .emplace(kernel.name, Registered{kernel.function, kernel.call, kernel.struct_bytes})
          .first;
  // Each object has its own copy of an inline kernel.
  if (entry->second.function != kernel.function && !kernel.is_inline)
    entry->second.ambiguous = true;
}

void RunNamedKernel(const char* name, int64_t blocks,
                    std::initializer_list<LooseArgument> arguments, Line line) {
  Registered kernel;
  try {
    kernel = FindKernel(name);
    CheckArguments(name, kernel, arguments);
  } catch (const InvalidArgument& error) {
    Fail(Problem(error, line));
  }
  ProbeAndLaunch([&] { kernel.call(kernel.function, arguments.begin()); }, blocks, line);
}

}  // namespace vnpu::ascendc
