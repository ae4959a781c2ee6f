// A line of a loop is judged once, and then gives what it would if each pass were judged anew.
#include <gtest/gtest.h>

#include "tests/unit/model/generator.h"
#include "tests/unit/model/rig.h"

namespace vnpu::test {
namespace {

using Code = std::vector<Instruction>;

// Copies in and out, which now and then leave GM, or change in more than their place there.
Code RandomLoop(uint32_t seed) {
  Dice dice(seed);
  Code code;
  const auto add = [&](uint32_t line, Instruction instruction) {
    instruction.site = line;
    code.push_back(instruction);
  };
  const auto somewhere = [&] {
    if (!dice.Percent(4)) return Gm(32 * dice.Below(kDataBytes / 32 - 1));
    return dice.OneOf<Operand>({Gm(-32), Gm(kDataBytes - 32), Gm(kDataBytes), Gm(INT64_MAX),
                                Gm(INT64_MIN), Gm(2), Gm(0, kWorkspace), Gm(0, 99)});
  };
  for (int pass = 0; pass < 12; ++pass) {
    const Operand buffer = Local(dice.Percent(2) ? 4 : 64 * (pass % 2));
    add(1, Scalar(AccessOp::kWrite, Local(64 * (pass % 2)), pass));
    add(2, Barrier(Pipe::ALL));
    add(3, Copy(somewhere(), buffer, dice.Percent(3) ? 0 : 64));
    if (dice.Percent(90)) add(4, Barrier(Pipe::ALL));
    add(5, Copy(buffer, somewhere(), 64));
    add(6, Barrier(Pipe::ALL));
  }
  return code;
}

// A batch starts with empty registers, so one of a single instruction has nothing to go by.
std::string ResultOf(const Code& code, size_t batch) {
  Rig rig({.clients = {{}}});
  rig.Attach(0);
  for (size_t at = 0; at < code.size(); at += batch) {
    rig.Post(0, {&code[at], &code[at] + batch}, /*finish=*/at + batch == code.size());
  }
  rig.Run();
  return rig.Report().text + rig.Snapshot();
}

TEST(Placements, GiveTheSameAsJudgingEachPass) {
  int out_of_bounds = 0;
  for (uint32_t seed = 0; seed < 300; ++seed) {
    const Code code = RandomLoop(seed);
    const std::string anew = ResultOf(code, 1);
    ASSERT_EQ(ResultOf(code, code.size()), anew) << "seed " << seed;
    out_of_bounds += anew.find("[out-of-bounds]") != std::string::npos ? 1 : 0;
  }
  EXPECT_GT(out_of_bounds, 50);
  EXPECT_LT(out_of_bounds, 250);
}

}  // namespace
}  // namespace vnpu::test
