#include "common/isa/arguments.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "common/base/text.h"
#include "vnpu/error.h"

namespace vnpu {
namespace {

void FlipBits(Instruction& instruction, int word, uint64_t bits) {
  bits ^= ArgumentWord(instruction, word);
  std::memcpy(reinterpret_cast<char*>(&instruction) + kArgumentWordOffsets[word], &bits,
              sizeof bits);
}

[[noreturn]] void RefuseName(std::string_view name, std::span<const Field> fields) {
  std::vector<std::string_view> names;
  for (const Field& field : fields) {
    if (names.empty() || names.back() != field.name) names.push_back(field.name);
  }
  if (std::ranges::any_of(names, [&](auto known) { return EqualIgnoringCase(known, name); })) {
    throw InvalidArgument(fmt::format("argument {} is given too often", name));
  }
  throw InvalidArgument(fmt::format("argument '{}' is unknown; {}{}", Printable(name, 40),
                                    names.empty() ? "it takes none" : "the arguments are ",
                                    fmt::join(names, ", ")));
}

}  // namespace

std::optional<std::string> CheckArgument(const Field& field, int64_t value) {
  if (value >= 0 && value <= field.largest) return std::nullopt;
  return fmt::format("{} is {}; it must be from 0 to {}", field.name, value, field.largest);
}

std::optional<std::string> SetArgument(Instruction& instruction, const Field& field,
                                       int64_t value) {
  if (auto why = CheckArgument(field, value)) return why;
  const int word = field.first_bit / 64;
  const int shift = field.first_bit % 64;
  const uint64_t change = value ^ GetArgument(instruction, field.first_bit, field.bits());
  FlipBits(instruction, word, change << shift);
  if (shift + field.bits() > 64) FlipBits(instruction, word + 1, change >> (64 - shift));
  return std::nullopt;
}

void SetArguments(Instruction& instruction, std::span<const Field> fields,
                  std::span<const NamedArgument> arguments) {
  std::vector<const Field*> unset;
  for (const Field& field : fields) unset.push_back(&field);
  for (const NamedArgument& argument : arguments) {
    const auto found = std::ranges::find_if(
        unset, [&](const Field* field) { return EqualIgnoringCase(field->name, argument.name); });
    if (found == unset.end()) RefuseName(argument.name, fields);
    if (auto why = SetArgument(instruction, **found, argument.value)) throw InvalidArgument(*why);
    unset.erase(found);
  }
  for (const Field* field : unset) SetArgument(instruction, *field, field->initial);
}

}  // namespace vnpu
