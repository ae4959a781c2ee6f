// Has the runtime refuse an object that was compiled with other headers than its own.
#pragma once

#include "vnpu-ascendc-digest.h"

// Every release keeps this function as it is.
extern "C" void vnpu_check_headers(const char* digest);

#ifdef __VNPU_CC__
// Before the object's other constructors, which may call the runtime.
[[gnu::constructor(101)]] static void VnpuCheckHeaders() {
  vnpu_check_headers(VNPU_HEADERS_DIGEST);
}
#endif
