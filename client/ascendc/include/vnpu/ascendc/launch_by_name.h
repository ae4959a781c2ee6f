// What each generated header aclrtlaunch_KERNEL.h includes. Any compiler may read it.
#pragma once

#include "acl/acl.h"

#ifdef __cplusplus

#include "vnpu/ascendc/launch.h"

// The kernel's source defines this symbol. Taking its address makes the linker take the kernel from
// its library, or say that it is missing. C++ cannot declare a C symbol inside a function.
#define VNPU_NEED_KERNEL(name) \
  [] { __asm__(".pushsection .data; .balign 8; .dc.a vnpu_kernel_named_" #name "; .popsection"); }()

#ifndef ACLRT_LAUNCH_KERNEL
#define ACLRT_LAUNCH_KERNEL(name) (VNPU_NEED_KERNEL(name), ::vnpu::ascendc::NamedLauncher(#name))
#endif

#define VNPU_DECLARE_LAUNCH(name)                                                                  \
  template <typename... Arguments>                                                                 \
  uint32_t aclrtlaunch_##name(::vnpu::ascendc::BlocksAt blocks, const void* stream,                \
                              const Arguments&... arguments) {                                     \
    VNPU_NEED_KERNEL(name);                                                                        \
    return ::vnpu::ascendc::NamedLauncher(#name, blocks.line)(blocks.count, stream, arguments...); \
  }

#else
#define VNPU_DECLARE_LAUNCH(name)
#endif
