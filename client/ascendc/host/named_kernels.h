// The kernels that a host can launch without their declarations.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "vnpu/ascendc/launch.h"

namespace vnpu::ascendc {

// A NamedKernel that owns what it says.
struct Registered {
  explicit Registered(const NamedKernel& kernel);

  std::string name;
  decltype(NamedKernel::function) function;
  decltype(NamedKernel::call) call;
  decltype(NamedKernel::call_exactly) call_exactly;
  std::vector<ParameterType> parameters;
  std::string parameter_names;
  bool ambiguous = false;
};

// Throws InvalidArgument unless the program has just one of that name.
Registered FindKernel(const char* name);

// The kernels that register on this thread during `load`. They stay out of the program's, so that
// several builds of one source can be loaded.
std::vector<Registered> KernelsLoadedBy(const std::function<void()>& load);

}  // namespace vnpu::ascendc
