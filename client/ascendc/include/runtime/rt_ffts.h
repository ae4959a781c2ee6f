// The older form of aclrtGetHardwareSyncAddr.
#pragma once

#include <cstdint>

#include "acl/acl.h"

using rtError_t = int32_t;

inline constexpr rtError_t RT_ERROR_NONE = 0;

// The length is 0, since no memory is there.
inline rtError_t rtGetC2cCtrlAddr(uint64_t* address, uint32_t* length) {
  if (address == nullptr || length == nullptr) return ACL_ERROR_INVALID_PARAM;
  void* pointer = nullptr;
  const aclError error = aclrtGetHardwareSyncAddr(&pointer);
  *address = reinterpret_cast<uintptr_t>(pointer);
  *length = 0;
  return error;
}
