// Converts sites to and from the protocol's messages.
#pragma once

#include "server/check/sites.h"

namespace vnpu::v1 {
class Buffer;
class Frame;
class Site;
}  // namespace vnpu::v1

namespace vnpu::check {

// Makes the client's text printable, and cuts all of it to size.
Site SiteFrom(const v1::Site& message);

void Fill(const Site& site, v1::Site& message);
void Fill(const Frame& frame, v1::Frame& message);
void Fill(const Buffer& buffer, v1::Buffer& message);

}  // namespace vnpu::check
