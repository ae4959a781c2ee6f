// Holds docs/instructions.md to the table of instructions. With VNPU_REWRITE=1, rewrites it.
#include "common/isa/table.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <set>
#include <sstream>

#include "common/isa/level.h"
#include "common/isa/names.h"
#include "vnpu/error.h"

namespace vnpu {
namespace {

constexpr std::string_view kMarker = "<!-- From here on, table_test writes this page. -->\n";

std::string PipesOf(const Row& row) {
  PipeSet pipes;
  for (const auto& to : Names<Memory>()) {
    for (const auto& from : Names<Memory>()) {
      const auto& rules = row.operands.each;
      if ((!rules[0].memories.empty() && !rules[0].memories.Has(to.value)) ||
          (!rules[1].memories.empty() && !rules[1].memories.Has(from.value))) {
        continue;
      }
      pipes.Add(
          row.pipe(FindChip("a2"), {.operands = {{.memory = to.value}, {.memory = from.value}}}));
    }
  }
  return NamesIn(pipes);
}

std::string OperandsOf(const Row& row) {
  std::vector<std::string> operands;
  for (const OperandRule& rule : std::span(row.operands.each).first(row.operands.count)) {
    const std::string memories = rule.memories.empty() ? "none" : NamesIn(rule.memories);
    operands.push_back(rule.optional && !rule.memories.empty() ? "[" + memories + "]" : memories);
  }
  constexpr std::string_view kBySharing[] = {"", " (in place)", " (accumulating)", " (apart)"};
  return fmt::format(
      "{}{}", fmt::join(operands, "; "),
      row.operands.apart ? " (apart)" : kBySharing[static_cast<int>(row.operands.sharing)]);
}

std::string TypesOf(const TypeRule& rule) {
  if (rule.operand < 0) return "";
  const auto list = [](TypeSet types) {
    return types == row_terms::kNumbers ? "numbers" : NamesIn(types);
  };
  std::string text = fmt::format("{}: {}", rule.operand, list(rule.on_a2));
  if (rule.documented != rule.on_a2) text += "; strictly " + list(rule.documented);
  if (rule.elsewhere.empty()) return text + " (A2, A3)";
  return rule.elsewhere == rule.on_a2 ? text : text + "; other chips: " + list(rule.elsewhere);
}

std::string ArgumentsOf(const Row& row) {
  std::vector<std::string> arguments;
  for (const Field& field : row.fields()) {
    const auto count = std::ranges::count(row.fields(), field.name, &Field::name);
    const std::string text =
        fmt::format("`{}`{} ≤ {}{}", field.name, count > 1 ? fmt::format(" × {}", count) : "",
                    field.largest, field.initial != 0 ? fmt::format(" ({})", field.initial) : "");
    if (arguments.empty() || arguments.back() != text) arguments.push_back(text);
  }
  return fmt::format("{}", fmt::join(arguments, ", "));
}

std::string TableOf(Kind kind) {
  std::string text =
      "| Number | Name | Level | Pipe | Operands | Types | Arguments | In a script |\n"
      "|---|---|---|---|---|---|---|---|\n";
  for (const Row& row : Rows()) {
    if (row.kind != kind) continue;
    text += fmt::format("| {} | {} | {} | {} | {} | {} | {} | {} |\n", row.op, row.name, row.level,
                        PipesOf(row), OperandsOf(row), TypesOf(row.types), ArgumentsOf(row),
                        row.script.empty() ? "" : fmt::format("`{}`", row.script));
  }
  return text;
}

TEST(Table, IsWhatTheDocsSay) {
  const std::string path = VNPU_SOURCE_DIR "/docs/instructions.md";
  std::ostringstream page;
  page << std::ifstream(path).rdbuf();
  const size_t marker = page.str().find(kMarker);
  ASSERT_NE(marker, std::string::npos);
  const std::string wanted =
      fmt::format("{}{}\n## Vector\n\n{}\n## Cube\n\n{}", page.str().substr(0, marker), kMarker,
                  TableOf(Kind::kVector), TableOf(Kind::kCube));
  if (std::getenv("VNPU_REWRITE") != nullptr) {
    std::ofstream(path) << wanted;
  } else {
    EXPECT_EQ(page.str(), wanted);
  }
}

TEST(Table, GivesEachRowItsOwnNumberAndRoomForItsArguments) {
  std::set<std::pair<Kind, int>> numbers;
  for (const Row& row : Rows()) {
    EXPECT_TRUE(numbers.emplace(row.kind, row.op).second) << row.name;
    EXPECT_LE(row.level, kInstructionLevel) << row.name;
    for (const Field& field : row.fields()) {
      EXPECT_LE(field.first_bit + field.bits(), ArgumentBitsBeside(row.operands.count)) << row.name;
    }
  }
}

TEST(Arguments, DoNotDisturbEachOtherOrTheOperands) {
  for (const Row& row : Rows()) {
    Instruction in = Instruction::Of(row.kind, std::max(row.op, 0));
    std::vector<NamedArgument> largest;
    for (const Field& field : row.fields()) largest.push_back({field.name, field.largest});
    SetArguments(in, row.fields(), largest);
    for (const Field& cleared : row.fields()) {
      Instruction changed = in;
      ASSERT_EQ(SetArgument(changed, cleared, 0), std::nullopt);
      for (const Field& field : row.fields()) {
        ASSERT_EQ(GetArgument(changed, field.first_bit, field.bits()),
                  &field == &cleared ? 0 : field.largest);
      }
    }
    for (int i = 0; i < kMaxOperands; ++i) {
      EXPECT_EQ(in.operands[i].memory, Memory::kNone);
      if (i < row.operands.count) EXPECT_EQ(in.operands[i].offset | in.operands[i].limit, 0);
    }
  }
}

TEST(Arguments, AreRefusedByName) {
  const auto refusal = [](std::vector<NamedArgument> arguments) -> std::string {
    Instruction mmad = Instruction::Of(Kind::kCube, CubeOp::kMmad);
    try {
      SetArguments(mmad, FindRow(mmad)->fields(), arguments);
    } catch (const InvalidArgument& error) {
      return error.what();
    }
    return "";
  };
  EXPECT_EQ(refusal({{"M", 4095}}), "");
  EXPECT_EQ(refusal({{"m", -1}}), "m is -1; it must be from 0 to 4095");
  EXPECT_EQ(refusal({{"m", 1}, {"m", 2}}), "argument m is given too often");
  EXPECT_TRUE(
      refusal({{"rows", 1}}).starts_with("argument 'rows' is unknown; the arguments are m,"));
}

TEST(Level, RisesOnlyForWhatTheFirstReleaseLacks) {
  Instruction copy = Instruction::Of(Kind::kCopy, Atomic::kAdd);
  EXPECT_EQ(LevelOf(copy), 1);
  copy.operands[0].memory = Memory::BT;
  EXPECT_EQ(LevelOf(copy), 2);
  EXPECT_EQ(LevelOf(Instruction::Of(Kind::kVector, VectorOp::kReadRegister)), 1);
  EXPECT_EQ(LevelOf(Instruction::Of(Kind::kVector, VectorOp::kSort32)), 2);
  EXPECT_EQ(LevelOf(Instruction::Of(Kind::kCube, CubeOp::kMmad)), 2);
  EXPECT_EQ(LevelOf(Instruction::Of(Kind::kFault, FindingKind::kQueueMisuse)), 1);
  EXPECT_EQ(LevelOf(Instruction::Of(Kind::kFault, FindingKind::kBadArgument)), 2);
}

}  // namespace
}  // namespace vnpu
