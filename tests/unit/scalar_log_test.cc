// Scalar writes to GM are logged in runs, and are found just as if each were checked at once.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/unit/model/generator.h"
#include "tests/unit/model/heap.h"
#include "tests/unit/model/rig.h"

namespace vnpu::test {
namespace {

using Code = std::vector<Instruction>;

constexpr int kWordsPerLine = 16;

Operand Word(int index) { return Gm(4 * index, kWorkspace); }

Instruction OnLine(uint32_t line, Instruction instruction, bool cached = true) {
  instruction.site = line;
  if (!cached) instruction.flags |= kUncached;
  return instruction;
}

Instruction Store(uint32_t line, int word, uint64_t value, bool cached = true) {
  return OnLine(line, Scalar(AccessOp::kWrite, Word(word), value), cached);
}

class Cores : public Rig {
 public:
  explicit Cores(int count) : Rig(ProgramOf(count)), count_(count) {
    for (int core = 0; core < count; ++core) Attach(core);
  }

  void Do(int core, const Code& code) {
    Post(core, code);
    Run();
  }
  Outcome Finish() {
    for (int core = 0; core < count_; ++core) Post(core, {}, /*finish=*/true);
    Run();
    return Report();
  }

 private:
  static Program ProgramOf(int count) {
    Program program{.blocks = count};
    for (int core = 0; core < count; ++core) program.clients.push_back({core});
    return program;
  }

  int count_;
};

TEST(ScalarLog, KeepsAFewBytesForEachWriteOfALoop) {
  constexpr int kWords = kWorkspaceBytes / 4;
  using Body = Code (*)(int word);
  const Body bodies[] = {
      [](int word) { return Code{Store(1, word, 7)}; },
      [](int word) { return Code{Store(1, word, 7, /*cached=*/false)}; },
      [](int word) { return Code{Store(1, word ^ 255, 7)}; },
      [](int word) { return Code{Store(1 + word % 2, word, 7)}; },
      [](int word) {
        return Code{Store(1, word, 7), OnLine(2, Scalar(AccessOp::kRead, Local(0)))};
      },
  };
  for (const int count : {1, 4}) {
    for (const Body& body : bodies) {
      Cores cores(count);
      // The first batch brings the sites, and the room to pack and unpack.
      cores.Do(0, Code(kWords, OnLine(1, Scalar(AccessOp::kRead, Local(0)))));
      const int64_t before = LiveHeapBytes();
      for (int word = 0; word < kWords; ++word) cores.Do(word * count / kWords, body(word));
      for (int core = 0; core < count; ++core) cores.Do(core, {OnLine(3, Flush())});
      EXPECT_LT(LiveHeapBytes() - before, 16 * kWords)
          << count << " cores, body " << &body - bodies;
      EXPECT_EQ(cores.Finish().text, "");
    }
  }
}

TEST(ScalarLog, AFlagInALoopOrdersOnlyTheWritesBeforeIt) {
  const auto copy_after_polling_word_40 = [](int first) {
    Cores cores(2);
    for (int word = 0; word < 128; ++word) cores.Do(0, {Store(1, word, 7, /*cached=*/false)});
    cores.Do(1, {OnLine(2, Scalar(AccessOp::kRead, Word(40)), /*cached=*/false),
                 OnLine(3, Copy(Local(0), Word(first), 32))});
    return cores.Finish();
  };
  EXPECT_EQ(copy_after_polling_word_40(33).text, "");
  const Outcome late = copy_after_polling_word_40(34);
  ASSERT_EQ(late.findings.size(), 1U) << late.text;
  EXPECT_EQ(late.findings[0].kind, "race");
  EXPECT_THAT(late.findings[0].message, testing::HasSubstr("sync[164:168)"));
}

// These lines lie in two pages of the log. The last word of each is left to the host.
constexpr int kFirstLine = 13;
constexpr int kLinesInUse = 6;

Code RandomStep(Dice& dice) {
  const int first = (kFirstLine + dice.Below(kLinesInUse)) * kWordsPerLine + dice.Below(8);
  const bool cached = dice.Percent(70);
  const uint32_t site = 1 + dice.Below(3);
  Code code;
  switch (dice.Below(10)) {
    case 0:
      return {OnLine(10, Flush())};
    case 1:
      return {OnLine(11, Flush(Word(first)))};
    case 2:
      return {OnLine(12, Scalar(AccessOp::kRead, Word(first)), cached)};
    case 3:
      return {OnLine(13, Copy(Local(0), Word(first), 32)), OnLine(14, Barrier(Pipe::ALL)),
              OnLine(15, Scalar(AccessOp::kRead, Local(0)))};
    case 4:
      return {OnLine(16, Copy(Word(first), Local(64), 8))};
    default:
      for (int word = first, step = 1 + dice.Below(2); word < first + 8; word += step) {
        code.push_back(Store(site, word, dice.Below(3), cached));
        if (dice.Percent(10)) code.push_back(OnLine(17, Flush(Word(word))));
        if (dice.Percent(10)) code.push_back(OnLine(18, Barrier(Pipe::ALL)));
      }
      return code;
  }
}

// A write by the host makes the log catch up on its line.
Outcome PlayRandomSteps(uint32_t seed, bool catches_up_at_once) {
  Dice dice(seed);
  const int count = 1 + dice.Below(3);
  Cores cores(count);
  for (int step = 0; step < 16; ++step) {
    const int core = dice.Below(count);
    for (const Instruction& instruction : RandomStep(dice)) {
      cores.Do(core, {instruction});
      for (int line = 1; line <= kLinesInUse && catches_up_at_once; ++line) {
        cores.WriteWorkspace(4 * ((kFirstLine + line) * kWordsPerLine - 1), 0);
      }
    }
    if (!dice.Percent(25)) continue;
    for (int each = 0; each < count; ++each) cores.Do(each, {OnLine(19, SyncAll())});
  }
  return cores.Finish();
}

TEST(ScalarLog, ChangesNoReport) {
  std::set<std::string> kinds;
  for (uint32_t seed = 0; seed < 500; ++seed) {
    const Outcome logged = PlayRandomSteps(seed, false);
    const Outcome direct = PlayRandomSteps(seed, true);
    ASSERT_TRUE(logged.over);
    ASSERT_EQ(logged.text, direct.text) << "seed " << seed;
    ASSERT_EQ(logged.serialized, direct.serialized) << "seed " << seed;
    kinds.merge(logged.Kinds());
  }
  EXPECT_THAT(kinds, testing::ElementsAre("race", "stale-cache"));
}

}  // namespace
}  // namespace vnpu::test
