// Any text is rewritten, with no line added or lost, or else refused as InvalidArgument.
#include "client/cc/rewriter.h"

#include <algorithm>

#include "tests/fuzz/fuzz.h"
#include "vnpu/error.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view source(reinterpret_cast<const char*>(data), size);
  try {
    const std::string result = vnpu::cc::Rewrite(
        source, {.core_type = size % 2 == 1 ? "AIC" : "",
                 .entries = {.variant = {.cube = size % 3 == 1}, .source_id = size % 2}});
    vnpu::fuzz::Require(std::ranges::count(result, '\n') == std::ranges::count(source, '\n'),
                        "every line keeps its number");
  } catch (const vnpu::InvalidArgument& error) {
    vnpu::fuzz::Require(std::string_view(error.what()).find(": ") != std::string_view::npos,
                        "a refusal has a place and a cause");
  }
  return 0;
}
