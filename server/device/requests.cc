#include "server/device/requests.h"

#include <fmt/core.h>

#include "server/check/site_message.h"
#include "vnpu/error.h"

namespace vnpu::device {

check::Site SiteOf(const v1::Site& site) { return check::SiteFrom(site); }

std::span<std::byte> BytesOf(const Storage& allocation, int64_t offset, int64_t size,
                             int64_t count) {
  const int64_t room = offset < 0 ? -1 : allocation.size() - offset;
  if (size < 0 || count < 0 || room < 0 || (size > 0 && count > room / size)) {
    throw InvalidArgument(fmt::format(
        "offset {} and size {}{} reach outside {}, which has {} bytes", offset,
        count == 1 ? "" : fmt::format("{} x ", count), size, allocation.name, allocation.size()));
  }
  return allocation.bytes.subspan(offset, size * count);
}

}  // namespace vnpu::device
