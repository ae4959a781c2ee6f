#include "client/ascendc/kernel/call_check.h"

#include <bit>
#include <set>
#include <string>
#include <utility>

#include "client/ascendc/kernel/architectures.h"
#include "client/ascendc/kernel/kernel_core.h"
#include "common/isa/describe.h"

namespace vnpu::ascendc {
namespace {

// Each report takes a site of its own, and a launch has room for only so many.
struct ReportedLines {
  std::set<std::pair<const char*, uint32_t>> lines;
};

}  // namespace

void CallCheck::Wraps(std::string_view field, int64_t value, int64_t most) const {
  Require(false, "{} is {}, which its {} bits turn into {}; it must be from 0 to {}", field, value,
          std::bit_width(static_cast<uint64_t>(most)), value & most, most);
}

void CallCheck::BreaksRuleOfA2(fmt::string_view format, fmt::format_args args) const {
  if (Architecture() == kAtlasA2) Breaks(format, args);
}

void CallCheck::Breaks(fmt::string_view format, fmt::format_args args) const {
  KernelCore& core = KernelCore::Current();
  if ((instruction_ != nullptr && core.Skips(*instruction_)) ||
      !core.State<ReportedLines>().lines.emplace(line_.file, line_.number).second) {
    return;
  }
  const std::string call = call_.empty() ? Describe(*instruction_) : std::string(call_);
  core.Warn(
      {.kind = FindingKind::kBadArgument, .message = call + ": " + fmt::vformat(format, args)},
      line_, core.CurrentPath());
}

}  // namespace vnpu::ascendc
