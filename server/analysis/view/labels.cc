#include "server/analysis/view/labels.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "common/base/text.h"
#include "common/isa/describe.h"
#include "common/isa/names.h"
#include "common/isa/table.h"
#include "server/compute/compute.h"

namespace vnpu::view {
namespace {

constexpr size_t kMaxTextBytes = 200;
constexpr size_t kMaxPathBytes = 120;

compute::Extents ExtentsOf(const Instruction& in) {
  compute::Extents extents{};
  if (Computes(in.kind)) {
    if (std::string why; !compute::Inspect(in, extents, why)) return {};
  } else if (const Operand& operand = in.operands[0]; operand.memory != Memory::kNone) {
    const int64_t bytes = in.kind == Kind::kScalar ? SizeOf(operand.type) : in.count;
    const bool writes = in.Is(in.kind, AccessOp::kWrite);
    extents[0] = {
        .begin = operand.offset, .end = operand.offset + bytes, .read = !writes, .written = writes};
  }
  return extents;
}

// "reads gm[0:256), writes ub[0:256)"
std::string DescribeOperands(const Instruction& in) {
  const compute::Extents extents = ExtentsOf(in);
  std::vector<std::string> parts;
  for (const bool writes : {false, true}) {
    std::string ranges;
    for (int i = 0; i < kMaxOperands; ++i) {
      const compute::Extent& extent = extents[i];
      if (extent.written != writes || extent.begin >= extent.end) continue;
      ranges += fmt::format(" {}[{}:{})", Name(in.operands[i].memory), extent.begin, extent.end);
    }
    if (!ranges.empty()) parts.push_back((writes ? "writes" : "reads") + ranges);
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace

Box BoxOf(const Step& step) {
  const Instruction& in = step.instruction;
  const bool works = Computes(in.kind) || in.kind == Kind::kScalar || in.kind == Kind::kAccess;
  std::string operands = works ? DescribeOperands(in) : "";
  if (const std::string how = DescribeArguments(in); in.kind == Kind::kCube && !how.empty()) {
    operands += fmt::format(" ({})", how);
  }
  if (step.repeats > 1 && !operands.empty()) operands += " and more";
  return {.time = step.place.time,
          .since = step.since,
          .role = works ? Box::Role::kWork : Box::Role::kSync,
          .site = step.stamp.site,
          .repeats = in.kind == Kind::kAccess ? 1 : step.repeats,
          .name = Describe(in),
          .operands = std::move(operands),
          .sources = step.sources};
}

std::string ShortText(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t")));
  return Printable(text, kMaxTextBytes);
}

std::string ShortPath(std::string_view file) {
  if (file.size() <= kMaxPathBytes) return std::string(file);
  const size_t folder = file.find('/', file.size() - kMaxPathBytes);
  if (folder != std::string_view::npos) return fmt::format("...{}", file.substr(folder));
  return Printable(file.substr(file.rfind('/') + 1), kMaxPathBytes);
}

std::string Quote(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : PrintableLines(text)) {
    if (std::string_view("\"\\<\n\t").find(c) == std::string_view::npos) {
      quoted += c;
    } else {
      quoted += fmt::format("\\u{:04x}", static_cast<int>(c));
    }
  }
  return quoted + '"';
}

}  // namespace vnpu::view
