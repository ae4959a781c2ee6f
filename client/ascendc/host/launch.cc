// Launching a kernel.
#include "vnpu/ascendc/launch.h"

#include <fmt/core.h>

#include "client/ascendc/host/calls.h"
#include "client/ascendc/host/named_kernels.h"
#include "client/ascendc/host/probe.h"
#include "vnpu/ascendc/system.h"

namespace vnpu::ascendc {
namespace {

void CheckArguments(const char* name, const Registered& kernel,
                    std::initializer_list<LooseArgument> arguments) {
  if (arguments.size() != kernel.parameters.size()) {
    throw InvalidArgument(fmt::format("kernel '{}' takes {} arguments, not {}", name,
                                      kernel.parameters.size(), arguments.size()));
  }
  for (size_t i = 0; i < arguments.size(); ++i) {
    const LooseArgument& argument = std::data(arguments)[i];
    const ParameterType& type = kernel.parameters[i];
    const size_t wanted = type.is_class && !type.is_pointer ? type.bytes : 0;
    const bool fits =
        argument.bytes != 0 ? argument.bytes == wanted : wanted == 0 || argument.address != nullptr;
    if (!fits) {
      throw InvalidArgument(
          fmt::format("argument {} does not have the type that kernel '{}' takes", i + 1, name));
    }
  }
}

Registered KernelThatTakes(const char* name, std::initializer_list<LooseArgument> arguments,
                           Line line) {
  try {
    Registered kernel = FindKernel(name);
    CheckArguments(name, kernel, arguments);
    return kernel;
  } catch (const InvalidArgument& error) {
    Fail(Problem(error, line));
  }
}

void ProbeAndLaunch(const std::function<void()>& kernel, int64_t blocks, Timing timing, Line line) {
  KernelLaunch launch{.kernel = kernel, .blocks = blocks, .line = line, .timing = timing};
  launch.choose_cores = [&] { return ProbeKernel(launch); };
  LaunchKernel(launch);
}

}  // namespace

void RunKernel(void (*call)(const void*), const void* context, int64_t blocks, Line line) {
  ProbeAndLaunch([&] { call(context); }, blocks, {}, line);
}

void RunKernel(void (*call)(const void*), const void* context, int64_t blocks, const void* stream,
               Line line) {
  ProbeAndLaunch([&] { call(context); }, blocks, Timing::On(stream), line);
}

void* SplitWorkspace(const void* workspace) {
  auto* whole = static_cast<uint8_t*>(const_cast<void*>(workspace));
  AscendC::SetSysWorkspace(whole);
  return AscendC::GetUserWorkspace(whole);
}

void RunNamedKernel(const char* name, int64_t blocks, const void* stream,
                    std::initializer_list<LooseArgument> arguments, Line line) {
  const Registered kernel = KernelThatTakes(name, arguments, line);
  ProbeAndLaunch([&] { kernel.call(kernel.function, arguments.begin()); }, blocks,
                 Timing::On(stream), line);
}

}  // namespace vnpu::ascendc
