// What `vnpu cc` supplies for each generated header aclrtlaunch_KERNEL.h.
#pragma once

#ifdef __cplusplus

#include "acl/acl.h"
#include "vnpu/ascendc/launch.h"

#ifndef ACLRT_LAUNCH_KERNEL
#define ACLRT_LAUNCH_KERNEL(name) ::vnpu::ascendc::NamedLauncher(#name)
#endif

#endif
