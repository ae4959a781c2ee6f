#include "client/ascendc/host/named_kernels.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <utility>

#include "vnpu/error.h"

namespace vnpu::ascendc {
namespace {

struct KernelTable {
  std::mutex mutex;
  std::vector<Registered> kernels;
};

KernelTable& ProgramsKernels() {
  static KernelTable table;
  return table;
}

thread_local KernelTable* table_being_loaded = nullptr;

}  // namespace

Registered::Registered(const NamedKernel& kernel)
    : name(kernel.name),
      function(kernel.function),
      call(kernel.call),
      call_exactly(kernel.call_exactly),
      parameters(kernel.parameters),
      parameter_names(kernel.parameter_names) {}

void Register(const NamedKernel& kernel) {
  KernelTable& table = table_being_loaded != nullptr ? *table_being_loaded : ProgramsKernels();
  const std::scoped_lock lock(table.mutex);
  const auto known = std::ranges::find(table.kernels, kernel.name, &Registered::name);
  if (known == table.kernels.end()) {
    table.kernels.emplace_back(kernel);
  } else if (known->function != kernel.function && !kernel.is_inline) {
    known->ambiguous = true;  // Whereas each object has its own copy of an inline kernel.
  }
}

Registered FindKernel(const char* name) {
  KernelTable& table = ProgramsKernels();
  const std::scoped_lock lock(table.mutex);
  const auto found = std::ranges::find(table.kernels, name, &Registered::name);
  if (found == table.kernels.end()) {
    throw InvalidArgument(fmt::format(
        "the program has no kernel '{}' that vnpu cc compiled and that is not a template", name));
  }
  if (found->ambiguous) {
    throw InvalidArgument(fmt::format("the program has several kernels named '{}'", name));
  }
  return *found;
}

std::vector<Registered> KernelsLoadedBy(const std::function<void()>& load) {
  KernelTable table;
  table_being_loaded = &table;
  const absl::Cleanup over = [] { table_being_loaded = nullptr; };
  load();
  return std::move(table.kernels);
}

}  // namespace vnpu::ascendc
