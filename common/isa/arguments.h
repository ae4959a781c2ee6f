// The named arguments of an instruction, and how they are packed into it.
//
// A struct of arguments lists its members in a method `Fields(field)`, which calls
// `field(name, member, largest)` for each. They are packed in that order, each in as many bits as
// its largest value has, so a released list may only grow at its end.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "vnpu/detail/instruction.h"

namespace vnpu {

struct Field {
  std::string_view name;  // The elements of an array share one.
  int64_t largest;
  int64_t initial;
  int first_bit;

  int bits() const { return std::bit_width(static_cast<uint64_t>(largest)); }
};

// The first 256 bits lie in `count`, `mask`, `repeat` and `index`. An instruction with at most
// three operands has 192 more in place of the fourth, and one with at most two as many again.
constexpr int ArgumentBitsBeside(int operands) {
  return 256 + (operands <= 3 ? 192 : 0) + (operands <= 2 ? 192 : 0);
}

constexpr size_t OffsetOfOperand(int operand) {
  return offsetof(Instruction, operands) + operand * sizeof(Operand);
}

// Where each 64 bits of the arguments lie in an Instruction.
inline constexpr size_t kArgumentWordOffsets[] = {
    offsetof(Instruction, count),
    offsetof(Instruction, mask),
    offsetof(Instruction, mask) + sizeof(uint64_t),
    offsetof(Instruction, repeat),
    OffsetOfOperand(3) + offsetof(Operand, offset),
    OffsetOfOperand(3) + offsetof(Operand, limit),
    OffsetOfOperand(3) + offsetof(Operand, stride),
    OffsetOfOperand(2) + offsetof(Operand, offset),
    OffsetOfOperand(2) + offsetof(Operand, limit),
    OffsetOfOperand(2) + offsetof(Operand, stride),
};
static_assert(64 * std::size(kArgumentWordOffsets) == ArgumentBitsBeside(2));

inline uint64_t ArgumentWord(const Instruction& instruction, int word) {
  uint64_t value = 0;
  std::memcpy(&value, reinterpret_cast<const char*>(&instruction) + kArgumentWordOffsets[word],
              sizeof value);
  return value;
}

// Inline, so that a struct's fields come down to a shift and a mask each.
inline int64_t GetArgument(const Instruction& instruction, int first_bit, int bits) {
  const int word = first_bit / 64;
  const int shift = first_bit % 64;
  uint64_t value = ArgumentWord(instruction, word) >> shift;
  if (shift + bits > 64) value |= ArgumentWord(instruction, word + 1) << (64 - shift);
  return static_cast<int64_t>(value & ((uint64_t{1} << bits) - 1));
}

// Returns why not, if `value` is outside the field's range.
std::optional<std::string> SetArgument(Instruction& instruction, const Field& field, int64_t value);
std::optional<std::string> CheckArgument(const Field& field, int64_t value);

// Sets arguments by name, as scripts and the protocol give them; the others get their initial
// value. Throws InvalidArgument.
struct NamedArgument {
  std::string_view name;
  int64_t value;
};
void SetArguments(Instruction& instruction, std::span<const Field> fields,
                  std::span<const NamedArgument> arguments);

// Calls visit(field, member) for each member of `arguments`.
template <typename Arguments, typename Visit>
void ForEachField(Arguments& arguments, Visit visit) {
  int first_bit = 0;
  arguments.Fields([&](std::string_view name, auto& member, int64_t largest) {
    const Field field{name, largest, static_cast<int64_t>(member), first_bit};
    first_bit += field.bits();
    visit(field, member);
  });
}

template <typename Arguments>
std::span<const Field> FieldsOf() {
  static const std::vector<Field> fields = [] {
    std::vector<Field> all;
    Arguments initial;
    ForEachField(initial, [&](const Field& field, auto& /*member*/) { all.push_back(field); });
    return all;
  }();
  return fields;
}

// The typed view of an instruction whose row has these arguments.
template <typename Arguments>
[[gnu::flatten]] Arguments ArgumentsOf(const Instruction& instruction) {
  Arguments arguments;
  ForEachField(arguments, [&](const Field& field, auto& member) {
    member = static_cast<std::remove_reference_t<decltype(member)>>(
        GetArgument(instruction, field.first_bit, field.bits()));
  });
  return arguments;
}

// Returns why not, if one of them is outside its range. Call it after setting the operands.
template <typename Arguments>
[[nodiscard]] std::optional<std::string> Pack(Arguments arguments, Instruction& instruction) {
  std::optional<std::string> why;
  ForEachField(arguments, [&](const Field& field, auto& member) {
    if (!why) why = SetArgument(instruction, field, static_cast<int64_t>(member));
  });
  return why;
}

struct NoArguments {
  template <typename Visit>
  void Fields(Visit&& /*field*/) {}
};

// Stands in a row whose instruction has `count`, `mask`, `repeat` and `mode` as they are.
struct LaneFields : NoArguments {};

}  // namespace vnpu
