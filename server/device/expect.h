#pragma once

#include "server/device/state/global_memory.h"

namespace vnpu::v1 {
class ExpectMemoryRequest;
class Report;
}  // namespace vnpu::v1

namespace vnpu::device {

// Compares GM with what it should hold. Throws if the request names bytes that do not exist.
void Expect(const GlobalMemory& gm, const v1::ExpectMemoryRequest& request, uint32_t launch,
            v1::Report& report);

}  // namespace vnpu::device
