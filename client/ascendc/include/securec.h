// The bounds-checked functions that host code uses to pack tiling data.
#pragma once

#include <cerrno>
#include <cstddef>
#include <cstring>

using errno_t = int;

#ifndef EOK
#define EOK 0
#endif

// Writes nothing if `count` bytes do not fit in `capacity`.
inline errno_t memcpy_s(void* to, size_t capacity, const void* from, size_t count) {
  if (to == nullptr || from == nullptr) return EINVAL;
  if (count > capacity) return ERANGE;
  std::memcpy(to, from, count);
  return EOK;
}
