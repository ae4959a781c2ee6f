#include "common/isa/arguments.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "common/base/text.h"
#include "vnpu/error.h"

namespace vnpu {
namespace {

constexpr size_t OperandAt(int operand) {
  return offsetof(Instruction, operands) + operand * sizeof(Operand);
}

// Where each 64 bits of the arguments lie in an Instruction.
constexpr size_t kWordOffsets[] = {
    offsetof(Instruction, count),
    offsetof(Instruction, mask),
    offsetof(Instruction, mask) + sizeof(uint64_t),
    offsetof(Instruction, repeat),
    OperandAt(3) + offsetof(Operand, offset),
    OperandAt(3) + offsetof(Operand, limit),
    OperandAt(3) + offsetof(Operand, stride),
    OperandAt(2) + offsetof(Operand, offset),
    OperandAt(2) + offsetof(Operand, limit),
    OperandAt(2) + offsetof(Operand, stride),
};
static_assert(64 * std::size(kWordOffsets) == ArgumentBitsBeside(2));

uint64_t ArgumentWord(const Instruction& instruction, int word) {
  uint64_t value = 0;
  std::memcpy(&value, reinterpret_cast<const char*>(&instruction) + kWordOffsets[word],
              sizeof value);
  return value;
}

void FlipBits(Instruction& instruction, int word, uint64_t bits) {
  bits ^= ArgumentWord(instruction, word);
  std::memcpy(reinterpret_cast<char*>(&instruction) + kWordOffsets[word], &bits, sizeof bits);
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

int64_t GetArgument(const Instruction& instruction, int first_bit, int bits) {
  const int word = first_bit / 64;
  const int shift = first_bit % 64;
  uint64_t value = ArgumentWord(instruction, word) >> shift;
  if (shift + bits > 64) value |= ArgumentWord(instruction, word + 1) << (64 - shift);
  return static_cast<int64_t>(value & ((uint64_t{1} << bits) - 1));
}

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
