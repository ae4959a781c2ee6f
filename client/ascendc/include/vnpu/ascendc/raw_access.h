// What instrumented code calls for an access through a raw pointer. See client/cc/instrument.
#pragma once

#include <cstddef>
#include <cstdint>

// NOLINTBEGIN(readability-identifier-naming): these are C's names.
extern "C" {

// The addresses for which code must call the runtime. Both ranges are empty between launches.
struct vnpu_address_ranges {
  uintptr_t gm_begin;
  uintptr_t gm_bytes;
  uintptr_t local_bytes;  // A __ubuf__ pointer is an offset, so this range starts at 0.
};
extern vnpu_address_ranges vnpu_watched;

// Each takes any addresses. `local_alignment` is what a __ubuf__ pointer must be a multiple of, or
// 0 if the caller can have no such pointer, so that a low address is a null pointer.
void vnpu_raw_copy(void* to, const void* from, size_t bytes, size_t local_alignment);
void vnpu_raw_fill(void* to, int value, size_t bytes, size_t local_alignment);
int vnpu_raw_compare(const void* a, const void* b, size_t bytes, size_t local_alignment);

// For g++, whose instrumentation leaves the C library's functions to the sanitizer's runtime.
void* vnpu_memmove(void* to, const void* from, size_t bytes) noexcept;
void* vnpu_memcpy(void* to, const void* from, size_t bytes) noexcept;
void* vnpu_memset(void* to, int value, size_t bytes) noexcept;
int vnpu_memcmp(const void* a, const void* b, size_t bytes) noexcept;
}
// NOLINTEND(readability-identifier-naming)

#if defined(__VNPU_CC__) && !defined(__clang__)
#pragma redefine_extname memmove vnpu_memmove
#pragma redefine_extname memcpy vnpu_memcpy
#pragma redefine_extname memset vnpu_memset
#pragma redefine_extname memcmp vnpu_memcmp
#define __builtin_memmove ::vnpu_memmove
#define __builtin_memcpy ::vnpu_memcpy
#define __builtin_memset ::vnpu_memset
#endif
