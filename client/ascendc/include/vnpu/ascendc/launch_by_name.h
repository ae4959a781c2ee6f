// What each generated header aclrtlaunch_KERNEL.h includes. Any compiler may read it.
#pragma once

#include "acl/acl.h"

#ifdef __cplusplus

#include "vnpu/ascendc/launch.h"

// The kernel's source defines this symbol. Using it makes the linker take the kernel from its
// library, or say that it is missing.
#define VNPU_KERNEL_SYMBOL(name)                                             \
  [] {                                                                       \
    extern char vnpu_kernel_named_##name __asm__("vnpu_kernel_named_" #name) \
        __attribute__((visibility("default")));                              \
    return &vnpu_kernel_named_##name;                                        \
  }()

#ifndef ACLRT_LAUNCH_KERNEL
#define ACLRT_LAUNCH_KERNEL(name) ::vnpu::ascendc::NamedLauncher(#name, VNPU_KERNEL_SYMBOL(name))
#endif

#define VNPU_DECLARE_LAUNCH(name)                                                        \
  template <typename... Arguments>                                                       \
  uint32_t aclrtlaunch_##name(::vnpu::ascendc::BlocksAt blocks, const void* stream,      \
                              const Arguments&... arguments) {                           \
    return ::vnpu::ascendc::NamedLauncher(#name, VNPU_KERNEL_SYMBOL(name), blocks.line)( \
        blocks.count, stream, arguments...);                                             \
  }

#else
#define VNPU_DECLARE_LAUNCH(name)
#endif
