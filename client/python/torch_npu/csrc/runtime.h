// The way to vnpu's runtime, which the Python package `vnpu` owns.
#pragma once

#include <acl/acl.h>
#include <c10/core/Device.h>

#include "vnpu/ascendc/c_interface.h"

namespace vnpu::pytorch {

inline const c10::Device kDevice(c10::DeviceType::PrivateUse1, 0);

// Opens it at the first use, by when extensions have said which chip they were compiled for.
vnpu_runtime* NeedRuntime();
// Null until then, in a forked process, and once Python exits.
vnpu_runtime* OpenRuntime();

// Takes the result of one of acl's waits. After a launch was stopped, throws with its findings.
void CheckWait(aclError code);

}  // namespace vnpu::pytorch
