// The strings by which clients, devices and requests are recognised.
#pragma once

#include <string>
#include <string_view>

namespace vnpu::service {

// Of a client's or member's token, as DeviceContext::Token makes them.
std::string_view DeviceOfToken(std::string_view token);
std::string RandomName();

}  // namespace vnpu::service
