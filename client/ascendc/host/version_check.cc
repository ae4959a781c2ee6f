#include "vnpu/ascendc/version_check.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <string_view>

#include "client/ascendc/host/calls.h"
#include "client/ascendc/support/modules.h"

using namespace vnpu::ascendc;

void vnpu_check_headers(const char* digest) {
  AddKernelModule(digest);
  if (std::string_view(digest) == VNPU_HEADERS_DIGEST) return;
  Dl_info module = {};
  dladdr(digest, &module);
  CurrentOwner().GiveUp(
      {vnpu::kBadInput, fmt::format("{} has code that was compiled by vnpu {}, but the runtime is "
                                    "{}; recompile all of it with vnpu cc",
                                    module.dli_fname, digest, VNPU_HEADERS_DIGEST)},
      Ending::kExit);
}
