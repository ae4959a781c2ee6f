#include "client/cc/architectures.h"

#include <fmt/core.h>

#include <string>
#include <utility>
#include <vector>

#include "common/base/text.h"
#include "vnpu/error.h"

namespace vnpu::cc {
namespace {

// How the names of each chip's models and cores begin. The first that fits is taken.
constexpr std::pair<std::string_view, std::string_view> kFamilies[] = {
    {"Ascend910_93", "a3"}, {"Ascend910_95", "950"},      {"Ascend950", "950"},
    {"Ascend910B", "a2"},   {"Ascend910", "910"},         {"Ascend310B", "310b"},
    {"Ascend310P", "310p"}, {"KirinX90", "kirin-x90"},    {"Kirin9030", "kirin-9030"},
    {"dav-c220", "a2"},     {"dav-c310", "950"},          {"dav-c100", "910"},
    {"dav-m300", "310b"},   {"dav-m200-vec", "310p-vec"}, {"dav-m200", "310p"}};

}  // namespace

const Chip& ChipFor(std::string_view option, std::string_view name) {
  for (const auto& [start, chip] : kFamilies) {
    if (EqualIgnoringCase(name.substr(0, start.size()), start)) return FindChip(chip);
  }
  // The default chip comes before the others of its architecture.
  std::vector<const Chip*> chips = {&FindChip("")};
  for (const Chip& chip : Chips()) chips.push_back(&chip);
  std::string known;
  for (const Chip* chip : chips) {
    const std::string architecture = fmt::format("dav-{}", chip->architecture);
    if (EqualIgnoringCase(name, architecture) || EqualIgnoringCase(name, chip->name)) return *chip;
    if (known.find(architecture) == std::string::npos) known += architecture + ", ";
  }
  throw InvalidArgument(fmt::format(
      "{}: '{}' is unknown; it takes {}a model such as Ascend910B4, or a chip such as a3", option,
      name, known));
}

}  // namespace vnpu::cc
