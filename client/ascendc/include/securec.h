// The bounds-checked functions that host code uses to pack tiling data.
#pragma once

#include <cerrno>
#include <cstdarg>
#include <cstddef>
#include <cstdio>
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

// Fills no more than `capacity`.
inline errno_t memset_s(void* to, size_t capacity, int value, size_t count) {
  if (to == nullptr) return EINVAL;
  std::memset(to, value, count < capacity ? count : capacity);
  return count > capacity ? ERANGE : EOK;
}

// The string functions write nothing unless the result fits with its terminator.
inline errno_t strcpy_s(char* to, size_t capacity, const char* from) {
  return from == nullptr ? EINVAL : memcpy_s(to, capacity, from, std::strlen(from) + 1);
}

inline errno_t strcat_s(char* to, size_t capacity, const char* from) {
  if (to == nullptr) return EINVAL;
  const size_t used = strnlen(to, capacity);
  return strcpy_s(to + used, capacity - used, from);
}

// Writes at most `count` characters, and returns -1 if that cut the text short.
inline int vsnprintf_s(char* to, size_t capacity, size_t count, const char* format,
                       va_list values) {
  const size_t room = count < capacity ? count + 1 : capacity;
  const int length = std::vsnprintf(to, room, format, values);
  return static_cast<size_t>(length) < room ? length : -1;
}
