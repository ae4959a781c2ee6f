// Each storage is a GM allocation of its own, and none is cached. So the checker knows its bounds,
// and which of its bytes were written.
#pragma once

#include <c10/core/Allocator.h>
#include <c10/core/Storage.h>

#include <cstddef>

namespace vnpu::pytorch {

c10::Allocator* DeviceAllocator();

// Keeps the bytes that fit.
void ResizeStorage(const c10::Storage& storage, size_t bytes);

// On the current stream, with no wait. Each address may be the host's or the device's.
void CopyBytes(void* to, const void* from, size_t bytes);

}  // namespace vnpu::pytorch
