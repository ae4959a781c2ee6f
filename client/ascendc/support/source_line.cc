#include "client/ascendc/support/source_line.h"

#include <dlfcn.h>

#include <algorithm>
#include <string_view>

#include VNPU_BACKTRACE_HEADER

namespace vnpu::ascendc {
namespace {

// Without line tables there is just no line.
void IgnoreError(void* /*data*/, const char* /*message*/, int /*number*/) {}

const void* ModuleOf(const void* address) {
  Dl_info info;
  return dladdr(address, &info) != 0 ? info.dli_fbase : nullptr;
}

bool IsLibrarySource(std::string_view file) {
  // Headers whose code is inlined into the user's, and the C library's relative paths.
  constexpr std::string_view kParts[] = {"/vnpu/ascendc/", "/usr/include/", "/include/c++/",
                                         "/sysdeps/", "/libsanitizer/"};
  return std::ranges::any_of(
      kParts, [&](std::string_view part) { return file.find(part) != std::string_view::npos; });
}

int TakeUserLine(void* found, uintptr_t program_counter, const char* file, int number,
                 const char* /*function*/) {
  static const void* const kRuntime = ModuleOf(reinterpret_cast<const void*>(&FindUserLine));
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const auto* code = reinterpret_cast<const void*>(program_counter);
  if (file == nullptr || IsLibrarySource(file) || ModuleOf(code) == kRuntime) return 0;
  static_cast<std::optional<Line>*>(found)->emplace(Line::Tag{}, file, number);
  return 1;
}

}  // namespace

std::optional<Line> FindUserLine(uintptr_t program_counter) {
  static backtrace_state* const kState =
      backtrace_create_state(nullptr, /*threaded=*/1, IgnoreError, nullptr);
  std::optional<Line> found;
  if (kState == nullptr) return found;
  if (program_counter != 0) {
    backtrace_pcinfo(kState, program_counter, TakeUserLine, IgnoreError, &found);
  }
  if (!found) backtrace_full(kState, 0, TakeUserLine, IgnoreError, &found);
  return found;
}

}  // namespace vnpu::ascendc
