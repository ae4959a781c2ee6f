// Arguments that are 8 or 16 bits wide on the device. Here they keep the value that the kernel
// gave, so that the call can report one that would wrap. It then goes on with the wrapped value.
#pragma once

namespace vnpu::ascendc {

// The narrow types promote to int, so expressions of such a field have the type that they would
// have.
using Narrow8 = int;
using Narrow16 = int;

}  // namespace vnpu::ascendc
