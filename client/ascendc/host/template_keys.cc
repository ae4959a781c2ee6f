#include "vnpu/ascendc/template_keys.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <optional>
#include <span>
#include <string>

#include "ascendc/host_api/tiling/template_argument.h"
#include "client/ascendc/support/problem.h"
#include "vnpu/ascendc/system.h"

namespace vnpu::ascendc {
namespace {

// Where `value` comes among those that `parameter` allows.
std::optional<uint64_t> PlaceOf(uint64_t value, const TemplateParameter& parameter) {
  std::span<const uint64_t> rest = parameter.numbers;
  uint64_t place = 0;
  if (parameter.kind == TemplateParameter::kUnsigned) {
    // The mode; unless it is a list, a count of ranges and their ends; and then single values.
    const bool has_ranges = rest[0] != ASCENDC_TPL_UI_LIST && rest.size() > 1;
    uint64_t ranges = has_ranges ? rest[1] : 0;
    for (rest = rest.subspan(has_ranges ? 2 : 1); ranges > 0 && rest.size() > 1; --ranges) {
      if (value >= rest[0] && value <= rest[1]) return place + value - rest[0];
      place += rest[1] - rest[0] + 1;
      rest = rest.subspan(2);
    }
  }
  const auto found = std::ranges::find_if(
      rest, [&](uint64_t allowed) { return allowed == value || allowed == kAnyArgument; });
  if (found == rest.end()) return std::nullopt;
  return place + (found - rest.begin());
}

bool IsArgument(const TemplateParameter& parameter) {
  return parameter.kind < TemplateParameter::kKernelType;
}

bool Allows(const TemplateParameters& selection, std::span<const uint64_t> arguments) {
  size_t next = 0;
  for (const TemplateParameter& parameter : selection) {
    if (!IsArgument(parameter)) continue;
    if (next == arguments.size()) return false;
    const uint64_t argument = arguments[next++];
    if (argument != kAnyArgument && !PlaceOf(argument, parameter)) return false;
  }
  return next == arguments.size();
}

}  // namespace

uint64_t EncodeTilingKey(const TemplateParameters& parameters, const TemplateSelections& selections,
                         const std::vector<uint64_t>& arguments, Line line) {
  const auto refuse = [&](const std::string& cause) {
    Fail(Problem(kBadInput,
                 fmt::format("GET_TPL_TILING_KEY({}): {}", fmt::join(arguments, ", "), cause),
                 line));
  };
  if (arguments.size() != parameters.size()) {
    refuse(fmt::format("ASCENDC_TPL_ARGS_DECL has {} parameters", parameters.size()));
  }
  uint64_t key = 0;
  int shift = 0;
  for (size_t i = 0; i < parameters.size(); ++i) {
    const TemplateParameter& parameter = parameters[i];
    const std::optional<uint64_t> place = PlaceOf(arguments[i], parameter);
    if (!place) refuse(fmt::format("{} is not declared for {}", arguments[i], parameter.name));
    const uint64_t field =
        parameter.kind == TemplateParameter::kUnsigned ? place.value_or(0) : arguments[i];
    if (shift + parameter.bits > 64 || static_cast<int>(std::bit_width(field)) > parameter.bits) {
      refuse(fmt::format("{} does not fit its bits of the key", parameter.name));
    }
    if (field != 0) key |= field << shift;
    shift += parameter.bits;
  }
  if (std::ranges::none_of(selections, [&](const auto& one) { return Allows(one, arguments); })) {
    refuse("no ASCENDC_TPL_ARGS_SEL allows these arguments");
  }
  return key;
}

void DeclareSelection(const TemplateSelections& selections,
                      std::initializer_list<uint64_t> arguments) {
  const auto selection =
      std::ranges::find_if(selections, [&](const auto& one) { return Allows(one, arguments); });
  if (selection == selections.end()) return;
  const uint64_t* argument = arguments.begin();
  for (const TemplateParameter& parameter : *selection) {
    if (parameter.kind == TemplateParameter::kKernelType) {
      DeclareTaskType(true, static_cast<KernelMetaType>(parameter.numbers[0]));
    } else if (parameter.kind == TemplateParameter::kSharedKernelType) {
      DeclareTaskType(true, static_cast<KernelMetaType>(*argument));
    }
    if (IsArgument(parameter)) ++argument;
  }
}

}  // namespace vnpu::ascendc
