// Scripts are parsed, and played into an issuer that keeps what it is given.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "client/script/interpreter.h"
#include "client/script/parser.h"
#include "client/script/player.h"
#include "client/script/roster.h"
#include "common/isa/names.h"

namespace vnpu::script {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

// Six lines, so that what follows is at line 7.
constexpr char kPrelude[] = R"(gm x half[64]
gm sync int32[64]
ub a half[16]
ub n int8[32]
launch 4
core all:
)";

class Recorder : public Issuer {
 public:
  const Role& role() const override { return role_; }
  void Post(const Instruction& instruction, const Where& where) override {
    posted.push_back(instruction);
    sites.push_back(fmt::format("{}:{}: {}", where.file, where.line, where.text));
  }
  void Call(const Instruction&, Wait, const Where&) override { ADD_FAILURE() << "it blocked"; }
  uint64_t Evaluate(const Instruction&, const Where&) override {
    throw std::logic_error("blocked");
  }
  [[noreturn]] void Fault(FindingKind kind, std::string_view message, const Where&) override {
    throw Aborted(fmt::format("{}: {}", Name(kind), message));
  }
  void Warn(const Warning&, const Where&) override { ADD_FAILURE() << "it warned"; }
  void Finish() override {}

  std::vector<Instruction> posted;
  std::vector<std::string> sites;

 private:
  Role role_{.core = 3};
};

Recorder Play(const std::string& text, const ScriptLimits& limits = {}) {
  const Script script = ParseScript(text, "t.npu", limits);
  const Player fits_the_chip(script, {}, {}, {});
  const auto& launch = std::get<LaunchStep>(script.steps.at(0));
  Recorder recorder;
  PlaySection(script, launch.sections.at(0), launch.blocks, script.tensors, recorder);
  return recorder;
}

std::string Failure(const std::string& text, const ScriptLimits& limits = {}) {
  try {
    Play(text, limits);
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

// The fields that are set, and each operand as memory[offset,limit).
std::string Fields(const Instruction& instruction) {
  std::string text;
  const auto add = [&](std::string_view name, int64_t value) {
    if (value != 0) text += fmt::format(" {}={}", name, value);
  };
  if (instruction.event != Event{}) text += fmt::format(" {}", Name(instruction.event));
  if (instruction.pipe != Pipe::kNone) text += fmt::format(" {}", Name(instruction.pipe));
  add("id", instruction.id);
  add("index", instruction.index);
  add("mode", instruction.mode);
  add("flags", instruction.flags);
  add("count", instruction.count);
  add("scalar", static_cast<int64_t>(instruction.scalar));
  for (const Operand& operand : instruction.operands) {
    if (operand.memory == Memory::kNone) continue;
    text += fmt::format(" {}[{},{})", Name(operand.memory), operand.offset, operand.limit);
  }
  return text.empty() ? text : text.substr(1);
}

std::vector<int> Ids(const std::string& body) {
  std::vector<int> ids;
  for (const Instruction& each : Play(kPrelude + body).posted) ids.push_back(each.id);
  return ids;
}

template <typename Op>
void ExpectIssues(const std::string& line, Kind kind, Op op, const std::string& fields) {
  SCOPED_TRACE(line);
  const std::vector<Instruction> posted = Play(kPrelude + line).posted;
  ASSERT_EQ(posted.size(), 1);
  EXPECT_TRUE(posted[0].Is(kind, op));
  EXPECT_EQ(Fields(posted[0]), fields);
}

TEST(Script, IssuesEachForm) {
  using enum Kind;
  ExpectIssues("SetFlag MTE2_V 99", kFlag, SyncOp::kSet, "MTE2_V id=99");
  ExpectIssues("AscendC::WaitFlag<AscendC::HardEvent::V_S>(EVENT_ID2);", kFlag, SyncOp::kWait,
               "V_S id=2");
  ExpectIssues("PipeBarrier<PIPE_ALL>();", kBarrier, BarrierOp::kPipe, "ALL");
  ExpectIssues("DataSyncBarrier", kBarrier, BarrierOp::kScalarFence, "");
  ExpectIssues("IBSet sync block 1 mix", kSlot, SlotOp::kIBSet, "id=1 index=3 flags=1 gm[0,256)");
  ExpectIssues("IBWait sync[8:24] n 1 0", kSlot, SlotOp::kIBWait, "index=1 gm[32,96) ub[32,64)");
  ExpectIssues("IBWait sync[8:99] 0 0", kSlot, SlotOp::kIBWait, "gm[32,256)");
  ExpectIssues("SyncAll mix", kCounter, CounterOp::kSyncAll, "flags=1");
  ExpectIssues("SyncAll sync", kSlot, SlotOp::kSyncAll, "gm[0,256)");
  ExpectIssues("SyncAll sync n blocks-1 mix", kSlot, SlotOp::kSyncAll,
               "flags=1 count=3 gm[0,256) ub[32,64)");
  ExpectIssues("CrossCoreSetFlag 2 FIX 5", kCounter, CounterOp::kSet, "FIX id=5 mode=2");
  ExpectIssues("CrossCoreWaitFlag (block+1)%3", kCounter, CounterOp::kWait, "S id=1 mode=255");
  ExpectIssues("CrossCoreWaitFlag 5 V mode 4", kCounter, CounterOp::kWait, "V id=5 mode=4");
  ExpectIssues("CrossCoreWaitFlag 5 mode 0", kCounter, CounterOp::kWait, "S id=5");
  ExpectIssues("Lock V 3", kMutex, SyncOp::kWait, "V id=3");
  ExpectIssues("Unlock MTE2 3", kMutex, SyncOp::kSet, "MTE2 id=3");
  ExpectIssues("DataCopy(n, x[48:])", kCopy, Atomic::kNone, "count=32 ub[32,64) gm[96,128)");
  ExpectIssues("DataCopy x[:16] a max", kCopy, Atomic::kMax, "count=32 gm[0,128) ub[0,32)");
  ExpectIssues("DataCopy a x[-1:15]", kCopy, Atomic::kNone, "count=32 ub[0,32) gm[-2,128)");
  ExpectIssues("Div a a a", kVector, VectorOp::kDiv, "count=16 ub[0,32) ub[0,32) ub[0,32)");
  ExpectIssues("Muls a a -0.5f", kVector, VectorOp::kMuls,
               "count=16 scalar=47104 ub[0,32) ub[0,32)");
  ExpectIssues("Duplicate n -block", kVector, VectorOp::kDuplicate,
               "count=32 scalar=253 ub[32,64)");
  ExpectIssues("GetValue x[block] uncached", kScalar, AccessOp::kRead, "flags=2 gm[6,128)");
  ExpectIssues("SetValue sync[1] 0x1f", kScalar, AccessOp::kWrite, "scalar=31 gm[4,256)");
  ExpectIssues("Dcci x[1]", kCacheFlush, 0, "gm[2,128)");
  ExpectIssues("Dcci ALL", kCacheFlush, 0, "");
  ExpectIssues("Access M", kAccess, AccessOp::kRead, "M");
}

TEST(Script, AccessContinuesOverItsOperands) {
  const auto posted = Play(kPrelude + "Access V write a read x[1:3]"s).posted;
  ASSERT_EQ(posted.size(), 2);
  EXPECT_TRUE(posted[0].Is(Kind::kAccess, AccessOp::kWrite));
  EXPECT_EQ(Fields(posted[0]), "V count=32 ub[0,32)");
  EXPECT_TRUE(posted[1].Is(Kind::kAccess, AccessOp::kRead));
  EXPECT_EQ(Fields(posted[1]), "V flags=4 count=4 gm[2,128)");
}

TEST(Script, EvaluatesAsC) {
  const std::pair<std::string, int> cases[] = {{"1 + 2*3", 7},
                                               {"(1+2) * block", 9},
                                               {"10 - blocks - block", 3},
                                               {"-7 / 2", -3},
                                               {"-7 % blocks", -3},
                                               {"1 < 2 == 1", 1},
                                               {"block >= 3", 1},
                                               {"block <= 2", 0},
                                               {"block != 3", 0},
                                               {"!block", 0},
                                               {"block && 5", 1},
                                               {"0 || block > 3", 0},
                                               {"1 || 0 && 0", 1},
                                               {"block || 1/0", 1},
                                               {"7 + (!block && 1/0)", 7},
                                               {"BLOCK + 010", 13},
                                               {"(-9223372036854775807 - 1) % -1", 0}};
  for (const auto& [text, value] : cases) {
    EXPECT_THAT(Ids("Lock V (" + text + ")"), ElementsAre(value)) << text;
  }
}

TEST(Script, FollowsLoopsAndBranches) {
  EXPECT_THAT(Ids("for i in 0:3 {\n for j in i : 2 {\n Lock V 10*i+j\n }\n }\n Lock V 9"),
              ElementsAre(0, 1, 11, 9));
  EXPECT_THAT(Ids("for i in 5:2 { Lock V i }\nfor i in -1:1\n{\nLock V i; Lock V 7\n}"),
              ElementsAre(-1, 7, 0, 7));
  EXPECT_THAT(Ids(R"(for i in 0:4 {
                       if i == 0 { Lock V 10 } else if i == 1 { Lock V 11 }
                       else if (i == 2) { if 0 { Lock V 99 } } else { Lock V 13 }
                       Lock V i
                     })"),
              ElementsAre(10, 0, 11, 1, 2, 13, 3));
}

TEST(Script, PlacesLocalBuffersAroundChosenAddresses) {
  const Script script = ParseScript(
      "ub a int8[1]\nub alias int8[8] @ 0\nub fixed int8[40] @ 64\nub top int8[1] @ 9000\n"
      "ub b int8[32]\nub c int8[1]\nl0a d half[1]\nl0a e half[1]\nlaunch 1",
      "t.npu");
  std::vector<int64_t> addresses;
  addresses.reserve(script.tensors.size());
  for (const Tensor& tensor : script.tensors) addresses.push_back(tensor.offset);
  EXPECT_THAT(addresses, ElementsAre(0, 0, 64, 9000, 32, 128, 0, 512));
}

TEST(Script, ReadsTextHoweverItWasSaved) {
  const std::string plain = "launch 1\ncore 0:\n  Lock V 1 # c\n";
  std::string utf16 = "\xff\xfe";
  for (const char c : plain) utf16 += {c, '\0'};
  const uint64_t digest = ParseScript(plain, "a.npu").digest;
  for (const std::string& text : {utf16, "\ufefflaunch 1\r\ncore 0:\r\n\tLock V 1 # c"s,
                                  "launch 1\rcore 0: \rLock V 1 # c\r"s}) {
    EXPECT_THAT(Play(text).sites, ElementsAre("t.npu:3: Lock V 1 # c"));
    EXPECT_EQ(ParseScript(text, "b.npu").digest, digest);
  }
  EXPECT_THAT(Ids("Lock\u00a0V\uff0c1\uff1b"), ElementsAre(1));
  EXPECT_THAT(Play(kPrelude + "SyncAll // \xb5\xc8\033"s).sites,
              ElementsAre(R"(t.npu:7: SyncAll // \xb5\xc8\x1b)"));
}

TEST(Script, RefusesAStatementWithItsLineAndCause) {
  const std::pair<std::string, std::string> cases[] = {
      {"SetFalg MTE2_V 0", "unknown word 'SetFalg'; did you mean 'SetFlag'?"},
      {"SetFlag MTE2_VV 0", "did you mean 'MTE2_V'?"},
      {"PipeBarrier FIXP", "did you mean 'FIX'?"},
      {"GetValue snyc[0]", "unknown buffer 'snyc'; did you mean 'sync'?"},
      {"Lock V blok", "did you mean 'block'?"},
      {"for i in 0:1 { }; Lock V i", "unknown variable 'i'"},
      {"SetFlag MTE2_V", "missing; write: SetFlag EVENT ID"},
      {"Lock V block + 1", "spaces only inside brackets"},
      {"IBSet sync block + 1 0", "spaces only inside brackets"},
      {"DataCopy x[0:16] a sub", "unexpected 'sub'"},
      {"DataCopy a x", "32 and 128 bytes"},
      {"Add a a a[0:block]", "16 and 3 elements"},
      {"GetValue x", "must be one"},
      {"DataCopy a x[16:0]", "ends before it starts"},
      {"IBSet sync[0:0] 0 0", "empty"},
      {"GetValue x[0", "must end in ']'"},
      {"GetValue x[]", "a number is missing"},
      {"GetValue x[1.5]", "integers"},
      {"GetValue x[(1]", "expected ')'"},
      {"GetValue x[4611686018427387904]", "beyond any memory"},
      {"Lock V 4294967296", "id 4294967296 is out of range"},
      {"CrossCoreSetFlag 258 V 0", "mode 258 is out of range"},
      {"CrossCoreWaitFlag 0 mode 255", "mode 255 is out of range"},
      {"Duplicate n 128", "int8 cannot hold 128"},
      {"Duplicate n block*100", "int8 cannot hold 300"},
      {"Lock V 1/(block-3)", "division by zero (block 3)"},
      {"if 1 % 0 {", "division by zero"},
      {"if 9223372036854775807 + block { }", "overflows"},
      {"if (-9223372036854775807 - 1) / -1 { }", "overflows"},
      {"if 9223372036854775808 { }", "not a 64-bit integer"},
      {"if block = 0 { }", "expected an operator"},
      {"for block in 0:1 { }", "has a value already"},
      {"for i in 4 { }", "write: for NAME in FROM:TO {"},
      {"for i in 0:4 {", "no closing '}'"},
      {"if 1; SyncAll", "must end in '{'"},
      {"}", "closes nothing"},
      {"for i in 0:1 { } else { }", "'else' must follow"},
      {"gm x half[1]", "declared at line 1"},
      {"gm y half[0]", "at least 1"},
      {"gm y hlaf[1]", "did you mean 'half'?"},
      {"gm y half[1] = itoa", "did you mean 'iota'?"},
      {"gm y uint8[1] = -1", "cannot hold"},
      {"ub y half[1] = 1", "only gm"},
      {"launch 0", "at least 1"},
      {"launch 1 mix1:3", "did you mean 'mix1:1'?"},
      {"chip a5", "chip 'a5' is unknown"},
      {"autosync on", "before its launch"},
      {"core 4:", "no core 4"},
      {"aic 0:", "no cube cores"},
      {"core 1 pipe V:", "aiv1 has a client at line 6"},
      {"expect a = 1", "only gm"},
      {"expect x[60:65] = 1", "outside its buffer"},
      {"expect x = 0; SyncAll", "belongs in a section"},
      {"\xff\x01", R"(cannot read '\xff\x01')"}};
  for (const auto& [line, cause] : cases) {
    EXPECT_THAT(Failure(kPrelude + line), testing::AllOf(StartsWith("t.npu:7: "), HasSubstr(cause)))
        << line;
  }
  EXPECT_EQ(Failure(""), "t.npu:1: the script has no launch");
}

TEST(Script, ASliceBeforeALocalBufferIsAFinding) {
  EXPECT_THAT(Failure(kPrelude + "Access V read a write n[-32:0]"s),
              StartsWith("out-of-bounds: an operand starts at element -32 of n"));
}

TEST(Script, KeepsToItsLimits) {
  const std::string blocks = kPrelude + "if 1 { if 1 { if 1 { } } }"s;
  const std::string brackets = kPrelude + "Lock V 0+(((1)))"s;
  for (const std::string& text : {blocks, brackets}) {
    EXPECT_EQ(Failure(text, {.nesting = 3}), "accepted");
    EXPECT_THAT(Failure(text, {.nesting = 2}), HasSubstr("--max-nesting"));
  }
  EXPECT_EQ(Failure(blocks, {.bytes = std::ssize(blocks)}), "accepted");
  EXPECT_THAT(Failure(blocks, {.bytes = std::ssize(blocks) - 1}), HasSubstr("--max-script-size"));
  EXPECT_THAT(Failure(kPrelude + "if "s + std::string(1 << 20, '('),
                      {.nesting = ScriptLimits::kMostNesting}),
              HasSubstr("--max-nesting"));
}

TEST(Script, NamesTheCoresOfEachKind) {
  const auto clients = [](const std::string& sections, const char* chip) {
    const Script script = ParseScript("launch 2 mix1:2\n" + sections, "t.npu");
    const auto roles =
        Roster(script, std::get<LaunchStep>(script.steps[0]), FindChip(chip)).roles();
    std::string text = roles ? "" : "every core";
    for (const Role& role : roles.value_or(std::vector<Role>())) {
      text += fmt::format("{}{} ", role.kind == CoreKind::kAic ? "c" : "v", role.core);
    }
    return text;
  };
  EXPECT_EQ(clients("core all:", "a2"), "every core");
  EXPECT_EQ(clients("core all pipe S:", "a2"), "c0 v0 v1 c1 v2 v3 ");
  EXPECT_EQ(clients("core 3, 0:\naic all:", "a2"), "v3 v0 c0 c1 ");
  EXPECT_EQ(clients("aiv all:", "a2"), "v0 v1 v2 v3 ");
  EXPECT_EQ(clients("aic 0:\naiv 1:", "910"), "v0 v1 ");
  EXPECT_THROW(clients("aic 0:\naiv 0:", "910"), ScriptError);
}

TEST(Script, AFlagStandsOverTheScriptAndTheScriptOverTheEnvironment) {
  const auto options = [](const std::string& text, const Overrides& overrides) {
    const Script script = ParseScript(text + "\nlaunch 1", "t.npu");
    return Player(script, {.chip = "910"}, {}, overrides).run_options();
  };
  EXPECT_EQ(options("", {}).chip, "910");
  EXPECT_EQ(options("chip A3", {}).chip, "a3");
  EXPECT_EQ(options("chip a3", {.chip = "950"}).chip, "950");
  EXPECT_EQ(options("", {}).fingerprint, options("", {.chip = "910"}).fingerprint);
  EXPECT_NE(options("", {}).fingerprint, options("", {.autosync = true}).fingerprint);
  EXPECT_NE(options("", {}).fingerprint, options("gm y half[1]", {}).fingerprint);
}

TEST(Script, AutosyncCountsFromTheFirstLaunchThatHasNoSectionYet) {
  constexpr char kText[] = R"(launch 1
core 0:
autosync on
launch 1
core 0:
launch 1
autosync off
core 0:
launch 1)";
  const Script script = ParseScript(kText, "t.npu");
  const auto autosync = [&](int i) { return std::get<LaunchStep>(script.steps.at(i)).autosync; };
  EXPECT_EQ(autosync(0), std::nullopt);
  EXPECT_EQ(autosync(1), true);
  EXPECT_EQ(autosync(2), false);
  EXPECT_EQ(autosync(3), false);
}

}  // namespace
}  // namespace vnpu::script
