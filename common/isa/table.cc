#include "common/isa/table.h"

#include <algorithm>
#include <array>
#include <type_traits>

#include "common/base/text.h"
#include "common/isa/cube_arguments.h"
#include "common/isa/library/arguments.h"
#include "common/isa/vector_arguments.h"

namespace vnpu {
namespace {

using namespace row_terms;

constexpr OperandRule kAnywhere = In(GM, UB, L1, L0A, L0B, L0C, BT, FB);
constexpr Row kCopyRow = {Kind::kCopy, kAnyOp, "DataCopy", 1, OnPath, Takes(kAnywhere, kAnywhere)};

constexpr Row kRows[] = {
    kCopyRow,
#define VNPU_CONTROL(kind, op, name, level) {Kind::kind, static_cast<int>(op), name, level},
#define VNPU_COMPUTES(kind, number, Name, level, pipe, operands, types, Arguments, script) \
  {kind,                                                                                   \
   number,                                                                                 \
   #Name,                                                                                  \
   level,                                                                                  \
   pipe,                                                                                   \
   operands,                                                                               \
   types,                                                                                  \
   FieldsOf<Arguments>,                                                                    \
   std::is_same_v<Arguments, LaneFields>,                                                  \
   script},
#define VNPU_VECTOR(number, Name, level, operands, types, Arguments, script, ...) \
  VNPU_COMPUTES(Kind::kVector, number, Name, level, OnV, operands, types, Arguments, script)
#define VNPU_CUBE(number, Name, level, pipe, operands, types, Arguments, script, ...) \
  VNPU_COMPUTES(Kind::kCube, number, Name, level, pipe, operands, types, Arguments, script)
#include "common/isa/library/instructions.def"
#include "vnpu/detail/instructions.def"
};

constexpr int kKinds = static_cast<int>(Kind::kCube) + 1;
constexpr int kOps = 256;
constexpr int16_t kNoRow = -1;

// By kind and op.
constexpr auto kRowNumbers = [] {
  std::array<std::array<int16_t, kOps>, kKinds> numbers = {};
  for (auto& of_kind : numbers) of_kind.fill(kNoRow);
  for (int16_t number = 0; const Row& row : kRows) {
    auto& of_kind = numbers[static_cast<int>(row.kind)];
    if (row.op == kAnyOp) {
      of_kind.fill(number++);
    } else {
      of_kind[row.op] = number++;
    }
  }
  return numbers;
}();

}  // namespace

std::span<const Row> Rows() { return kRows; }

const Row* FindRow(const Instruction& instruction) {
  const int kind = static_cast<int>(instruction.kind);
  const int number = kind < kKinds ? kRowNumbers[kind][instruction.op] : kNoRow;
  return number == kNoRow ? nullptr : &kRows[number];
}

const Row* FindRow(Kind kind, std::string_view name) {
  const Row* row = std::ranges::find_if(kRows, [&](const Row& each) {
    return each.kind == kind && EqualIgnoringCase(each.name, name);
  });
  return row == std::end(kRows) ? nullptr : row;
}

}  // namespace vnpu
