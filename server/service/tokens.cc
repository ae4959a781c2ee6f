#include "server/service/tokens.h"

#include <fmt/core.h>

#include <random>

namespace vnpu::service {

std::string_view DeviceOfToken(std::string_view token) {
  const size_t slash = token.rfind('/');
  return slash == std::string_view::npos ? "" : token.substr(0, slash);
}

std::string RandomName() {
  std::random_device random;
  return fmt::format("{:08x}{:04x}", random(), random() & 0xffff);
}

}  // namespace vnpu::service
