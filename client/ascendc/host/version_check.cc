#include "vnpu/ascendc/version_check.h"

#include <fmt/core.h>

#include <string_view>

#include "client/ascendc/host/calls.h"

void vnpu_check_headers(const char* digest, const char* source) {
  if (std::string_view(digest) == VNPU_HEADERS_DIGEST) return;
  vnpu::ascendc::CurrentOwner().GiveUp(
      {vnpu::kBadInput, fmt::format("{} was compiled by vnpu {}, but the runtime is {}; recompile "
                                    "it with vnpu cc",
                                    source, digest, VNPU_HEADERS_DIGEST)},
      vnpu::ascendc::Ending::kExit);
}
