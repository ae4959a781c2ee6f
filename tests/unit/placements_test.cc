// A cached placement gives what judging each pass of a loop anew would.
#include <gtest/gtest.h>

#include "tests/unit/model/generator.h"
#include "tests/unit/model/rig.h"

namespace vnpu::test {
namespace {

using Code = std::vector<Instruction>;

// Loops that move bytes in and out. Now and then one leaves GM, or changes in more than its place.
class LoopWriter {
 public:
  LoopWriter(uint32_t seed, KernelType kernel) : dice_(seed) {
    for (int pass = 0; pass < 12; ++pass) {
      kernel == KernelType::kAic ? AddCubePass(pass) : AddVectorPass(pass);
    }
  }

  const Code& code() const { return code_; }

 private:
  void Add(uint32_t line, Instruction instruction) {
    instruction.site = line;
    code_.push_back(instruction);
  }

  Operand Somewhere() {
    Operand place = Gm(32 * dice_.Below(kDataBytes / 32 - 3));
    if (dice_.Percent(4)) {
      place = dice_.OneOf<Operand>({Gm(-32), Gm(kDataBytes - 32), Gm(kDataBytes), Gm(INT64_MAX),
                                    Gm(INT64_MIN), Gm(2), Gm(0, kWorkspace), Gm(0, 99)});
    }
    place.stride = gm_stride_;
    place.limit = 64 * dice_.Below(3);
    return place;
  }

  Instruction CopyPieces(Operand to, Operand from) {
    (to.memory == Memory::GM ? from : to).stride = 32;
    Instruction copy = Copy(to, from, dice_.Percent(3) ? 0 : 32);
    copy.repeat = 2;
    return copy;
  }

  void AddVectorPass(int pass) {
    Operand buffer = Local(dice_.Percent(2) ? 4 : 64 * (pass % 2));
    if (dice_.Percent(3)) buffer.limit = buffer.offset + 32;
    Add(1, Scalar(AccessOp::kWrite, Local(64 * (pass % 2)), pass));
    Add(2, Barrier(Pipe::ALL));
    Add(3, CopyPieces(Somewhere(), buffer));
    if (dice_.Percent(90)) Add(4, Barrier(Pipe::ALL));
    Add(5, CopyPieces(buffer, Somewhere()));
    Add(6, Barrier(Pipe::ALL));
    Add(7, Abs(buffer, buffer, 16));
    Add(8, Barrier(Pipe::ALL));
  }

  void AddCubePass(int pass) {
    Add(1, CopyPieces(Local(64 * (pass % 2), Memory::L1), Somewhere()));
    Add(2, Mmad(0, 2, UnitFlag::kOff));
    if (dice_.Percent(90)) Add(3, Barrier(Pipe::ALL));
    Operand results = Somewhere();
    results.stride = 0;
    Add(4, Fixpipe(results, 0, 2, UnitFlag::kOff));
    Add(5, Barrier(Pipe::ALL));
  }

  Dice dice_;
  const int64_t gm_stride_ = dice_.OneOf<int64_t>({32, 96});
  Code code_;
};

// A batch starts with empty registers, so one of a single instruction has nothing to go by.
std::string ResultOf(const Code& code, KernelType kernel, size_t batch) {
  Rig rig({.kernel = kernel, .clients = {{}}});
  rig.Attach(0);
  for (size_t at = 0; at < code.size(); at += batch) {
    rig.Post(0, {&code[at], &code[at] + batch}, /*finish=*/at + batch == code.size());
  }
  rig.Run();
  return rig.Report().text + rig.Snapshot();
}

TEST(Placements, GiveTheSameAsJudgingEachPass) {
  for (const KernelType kernel : {KernelType::kAiv, KernelType::kAic}) {
    int out_of_bounds = 0;
    for (uint32_t seed = 0; seed < 300; ++seed) {
      const Code code = LoopWriter(seed, kernel).code();
      const std::string anew = ResultOf(code, kernel, 1);
      ASSERT_EQ(ResultOf(code, kernel, code.size()), anew) << "seed " << seed;
      out_of_bounds += anew.find("[out-of-bounds]") != std::string::npos ? 1 : 0;
    }
    EXPECT_GT(out_of_bounds, 50);
    EXPECT_LT(out_of_bounds, 250);
  }
}

}  // namespace
}  // namespace vnpu::test
