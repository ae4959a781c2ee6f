// Checks the parts that several kinds of request share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "server/check/sites.h"
#include "server/device/state/global_memory.h"

namespace vnpu::v1 {
class Site;
}

namespace vnpu::device {

// Cuts its texts to a sensible length and makes them printable.
check::Site SiteOf(const v1::Site& site);

// `count` times `size` bytes of an allocation. Throws InvalidArgument unless it has them all.
std::span<std::byte> BytesOf(const Storage& allocation, int64_t offset, int64_t size,
                             int64_t count = 1);

}  // namespace vnpu::device
