#pragma once

#include <cstdint>

namespace vnpu::test {

// The bytes that operator new has handed out and that are not yet deleted.
int64_t LiveHeapBytes();

}  // namespace vnpu::test
