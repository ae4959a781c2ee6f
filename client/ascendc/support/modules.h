// The program and the shared libraries in this process.
#pragma once

#include <link.h>

#include <cstdint>
#include <optional>

namespace vnpu::ascendc {

struct Module {
  dl_phdr_info info;
  uintptr_t begin;
  uintptr_t end;

  bool Holds(uintptr_t address) const { return address >= begin && address < end; }
};

std::optional<Module> ModuleAt(uintptr_t address);
const Module& RuntimeModule();
// How many have been unloaded. When it changes, a code address may mean something new.
uint64_t UnloadCount();

// Marks the module that holds `address` as compiled by vnpu cc.
void AddKernelModule(const void* address);
// May be called from a signal handler.
bool IsInKernelModule(uintptr_t address);
// Whether any module so marked defines a thread-local variable.
bool KernelsHaveThreadLocals();

}  // namespace vnpu::ascendc
