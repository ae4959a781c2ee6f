// The cores' memories are kept from launch to launch, as fresh pages cost more than a small kernel
// does. All devices share the spare ones, from any thread.
#pragma once

#include <cstdint>
#include <memory>

#include "server/device/state/global_memory.h"

namespace vnpu::device {

// It is all zeros, and has no history.
std::unique_ptr<Storage> TakeLocalMemory(Memory memory, int64_t size);
// Its shadow must know of every byte that is not zero.
void ReturnLocalMemory(std::unique_ptr<Storage> storage);

}  // namespace vnpu::device
