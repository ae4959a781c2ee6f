#pragma once

#include <cstdint>
#include <memory>

#include "client/lib/issuer.h"

namespace vnpu {

class DeviceLink;

// Attaches a client, whose instructions then travel in batches on an Execute stream.
std::unique_ptr<Issuer> AttachIssuer(std::shared_ptr<DeviceLink> link, uint32_t launch,
                                     const Role& role);

}  // namespace vnpu
