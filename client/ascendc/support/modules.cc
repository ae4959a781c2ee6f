#include "client/ascendc/support/modules.h"

#include <algorithm>
#include <atomic>
#include <span>

namespace vnpu::ascendc {
namespace {

struct KernelModule {
  Module module;
  const KernelModule* next;
};

std::atomic<const KernelModule*> kernel_modules = nullptr;
std::atomic<bool> kernels_have_thread_locals = false;

Module ModuleOf(const dl_phdr_info& info) {
  Module module{info, UINTPTR_MAX, 0};
  for (const auto& segment : std::span(info.dlpi_phdr, info.dlpi_phnum)) {
    if (segment.p_type != PT_LOAD) continue;
    const uintptr_t begin = info.dlpi_addr + segment.p_vaddr;
    module.begin = std::min(module.begin, begin);
    module.end = std::max<uintptr_t>(module.end, begin + segment.p_memsz);
  }
  return module;
}

uintptr_t AddressInRuntime() { return reinterpret_cast<uintptr_t>(&kernel_modules); }

}  // namespace

std::optional<Module> ModuleAt(uintptr_t address) {
  struct Search {
    uintptr_t address;
    std::optional<Module> found;
  } search{address};
  const auto visit = [](dl_phdr_info* info, size_t /*size*/, void* data) {
    Search& search = *static_cast<Search*>(data);
    if (const Module module = ModuleOf(*info); module.Holds(search.address)) search.found = module;
    return search.found ? 1 : 0;
  };
  dl_iterate_phdr(visit, &search);
  return search.found;
}

const Module& RuntimeModule() {
  static const Module kModule = ModuleAt(AddressInRuntime()).value();
  return kModule;
}

uint64_t UnloadCount() { return ModuleAt(AddressInRuntime()).value().info.dlpi_subs; }

// Called by constructors, which the loader runs one at a time.
void AddKernelModule(const void* address) {
  const auto number = reinterpret_cast<uintptr_t>(address);
  const Module module = ModuleAt(number).value();
  if (module.info.dlpi_tls_modid != 0) kernels_have_thread_locals = true;
  if (!IsInKernelModule(number)) kernel_modules = new KernelModule{module, kernel_modules};
}

bool KernelsHaveThreadLocals() { return kernels_have_thread_locals; }

bool IsInKernelModule(uintptr_t address) {
  for (const KernelModule* each = kernel_modules; each != nullptr; each = each->next) {
    if (each->module.Holds(address)) return true;
  }
  return false;
}

}  // namespace vnpu::ascendc
