// Holds the device and its checker against the reference model, on random programs.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <sstream>

#include "common/isa/names.h"
#include "tests/unit/model/generator.h"
#include "tests/unit/model/heap.h"
#include "tests/unit/model/reference.h"
#include "tests/unit/model/rig.h"

namespace vnpu::test {
namespace {

constexpr uint32_t kArrivalOrders = 3;

// For a longer search, set VNPU_TEST_PROGRAMS.
uint32_t Programs(uint32_t usual) {
  const char* wanted = std::getenv("VNPU_TEST_PROGRAMS");
  return wanted == nullptr ? usual : std::stoul(wanted);
}

LinePair LinesOf(const Finding& race) { return std::minmax(race.lines.at(0), race.lines.at(1)); }

// What is wrong with the outcome, or nothing.
std::string Compare(const Verdict& verdict, const Outcome& outcome) {
  const std::set<std::string> kinds = outcome.Kinds();
  if (!outcome.over) return "the launch never ends";
  if (verdict.illegal) return outcome.stopped ? "" : "an illegal program ran";
  if (verdict.kinds.contains("slot-contention")) {
    return kinds.contains("slot-contention") || outcome.stopped ? "" : "missed slot-contention";
  }
  if (verdict.hangs != kinds.contains("deadlock")) {
    return verdict.hangs ? "missed deadlock" : "invented deadlock";
  }
  if (verdict.hangs || verdict.timing_matters) return "";
  const auto is_open = [&](const std::string& kind) {
    return kind == "stale-cache" && verdict.line_is_raced;
  };
  Bytes unreported;
  for (const auto& [lines, bytes] : verdict.races) unreported |= bytes;
  for (const Finding& finding : outcome.findings) {
    if (!verdict.kinds.contains(finding.kind) && !is_open(finding.kind))
      return "invented " + finding.kind;
    if (finding.kind != "race") continue;
    const auto race = verdict.races.find(LinesOf(finding));
    if (race == verdict.races.end()) return "invented race";
    unreported &= ~race->second;
  }
  for (const std::string& kind : verdict.kinds) {
    if (!kinds.contains(kind) && !is_open(kind)) return "missed " + kind;
  }
  return unreported.any() ? "missed race on some byte" : "";
}

struct Fault {
  std::string what;
  std::string report;
};

Fault FaultOf(const Program& program, const Verdict& verdict, uint32_t seed) {
  for (uint32_t order = 0; order < kArrivalOrders; ++order) {
    const Outcome outcome = Play(program, seed * kArrivalOrders + order);
    if (std::string what = Compare(verdict, outcome); !what.empty()) return {what, outcome.text};
  }
  return {};
}

// Drops instructions, singly and in pairs, for as long as the program still fails.
Program Shrink(Program program, const std::function<bool(const Program&)>& fails) {
  for (bool smaller = true; std::exchange(smaller, false);) {
    std::vector<uint32_t> lines;
    for (const ClientCode& client : program.clients) {
      for (const Instruction& instruction : client.code) lines.push_back(instruction.site);
    }
    for (size_t gap = 0; gap < lines.size() && !smaller; ++gap) {
      for (size_t i = 0; i + gap < lines.size(); ++i) {
        Program less = program;
        size_t dropped = 0;
        for (ClientCode& client : less.clients) {
          dropped += std::erase_if(client.code, [&](const Instruction& instruction) {
            return instruction.site == lines[i] || instruction.site == lines[i + gap];
          });
        }
        if (dropped == 0 || !fails(less)) continue;
        program = less;
        smaller = true;
      }
    }
  }
  return program;
}

// Puts Sets and Waits of a few flags anywhere, mostly in turn, so that each is used many times.
void ScatterFlags(std::vector<Instruction>& code, Dice& dice) {
  const auto event =
      dice.OneOf<Event>({Event::MTE2_V, Event::V_MTE3, Event::MTE3_MTE2, Event::S_V});
  bool raised = false;
  for (size_t at = 0; at <= code.size(); at += 1 + dice.Below(3)) {
    raised = dice.Percent(3) ? raised : !raised;
    code.insert(code.begin() + at, raised ? SetFlag(event, 5) : WaitFlag(event, 5));
  }
}

// A flag that has been used before takes a shortcut through the device, unless it is observed.
TEST(Order, IsTheSameWithAndWithoutShortcuts) {
  for (uint32_t seed = 1; seed <= Programs(2000); ++seed) {
    Program program = RandomProgram(seed, /*pipe_clients=*/false);
    Dice dice(seed);
    for (ClientCode& client : program.clients) {
      if (program.topology().KindOf(client.core) == CoreKind::kAiv) ScatterFlags(client.code, dice);
    }
    program.NumberLines();
    const Outcome plain = Play(program, seed);
    program.observed = true;
    const Outcome observed = Play(program, seed);
    ASSERT_TRUE(plain.serialized == observed.serialized)
        << program.ToString() << plain.text << observed.text;
  }
}

TEST(Order, MatchesTheReferenceInEveryArrivalOrder) {
  const uint32_t programs = Programs(4000);
  std::map<std::string, uint32_t> seen;
  std::map<std::string, uint32_t> faults;
  for (uint32_t seed = 1; seed <= programs; ++seed) {
    const Program program = RandomProgram(seed, /*pipe_clients=*/true);
    const Verdict verdict = Judge(program);
    for (const std::string& kind : verdict.kinds) ++seen[kind];
    if (verdict.kinds.empty() && !verdict.illegal) ++seen[verdict.hangs ? "deadlock" : "clean"];

    const std::string what = FaultOf(program, verdict, seed).what;
    if (what.empty() || ++faults[what] > 1) continue;
    const Program least = Shrink(program, [&](const Program& less) {
      return FaultOf(less, Judge(less), seed).what == what;
    });
    ADD_FAILURE() << fmt::format("seed {}: {}\n{}{}", seed, what, least.ToString(),
                                 FaultOf(least, Judge(least), seed).report);
  }
  EXPECT_EQ(faults, decltype(faults)());

  EXPECT_GT(seen["clean"], programs / 4) << testing::PrintToString(seen);
  EXPECT_GT(seen["race"], programs / 8);
  for (const char* kind : {"deadlock", "double-set", "unconsumed-flag", "slot-contention",
                           "flag-overflow", "stale-cache"}) {
    EXPECT_GT(seen[kind], programs / 400) << kind;
  }
  for (const auto& [kind, count] : seen) RecordProperty(kind, static_cast<int>(count));
}

// Does as a cure says: "put X and Y before line 3", or "put X after line 1 and Y before line 3".
Program Cured(Program program, const std::string& fix) {
  std::istringstream words(fix);
  std::vector<Instruction> waiting;
  uint32_t new_line = 1000;
  for (std::string word, name; words >> word;) {
    int number = 0;
    if (word == "PipeBarrier" && words >> name) {
      waiting.push_back(Barrier(Parse<Pipe>(name).value()));
    } else if (word.ends_with("Flag") && words >> name >> number) {
      waiting.push_back((word == "SetFlag" ? SetFlag : WaitFlag)(*Parse<Event>(name), number));
    } else if ((word == "before" || word == "after") && words >> name >> number) {
      for (Instruction& instruction : waiting) instruction.site = ++new_line;
      for (ClientCode& client : program.clients) {
        const auto line = std::ranges::find(client.code, number, &Instruction::site);
        if (line == client.code.end()) continue;
        client.code.insert(line + (word == "after" ? 1 : 0), waiting.begin(), waiting.end());
      }
      waiting.clear();
    }
  }
  return program;
}

bool IsOnOneCore(const Program& program, const Finding& race) {
  return std::ranges::any_of(program.clients, [&](const ClientCode& client) {
    return std::ranges::all_of(race.lines, [&](uint32_t line) {
      return std::ranges::count(client.code, line, &Instruction::site) == 1;
    });
  });
}

// Counts the cures by their first instruction.
Fault FaultOfCures(const Program& program, std::map<std::string, uint32_t>& cures) {
  const Verdict before = Judge(program);
  if (before.illegal || before.hangs || before.timing_matters) return {};
  const Outcome outcome = Play(program, 1);
  for (const Finding& race : outcome.findings) {
    if (race.kind != "race" || !IsOnOneCore(program, race)) continue;
    ++cures[race.fix.substr(0, race.fix.find(' ', 4))];
    // Such a cure says that the flags around the race must be mended before it can be applied.
    if (race.fix.starts_with("first")) continue;
    const Program cured = Cured(program, race.fix);
    const Verdict after = Judge(cured);
    const std::string context = fmt::format("{}\n{}", race.fix, outcome.text);
    if (after.hangs) return {"the cure hangs", context};
    if (after.races.contains(LinesOf(race))) return {"the race is still there", context};
    for (const std::string& kind : Play(cured, 1).Kinds()) {
      // Accesses that no longer race are judged by the scalar cache instead.
      if (kind == "stale-cache" || before.kinds.contains(kind)) continue;
      return {"the cure adds " + kind, context};
    }
  }
  return {};
}

TEST(Cure, RemovesItsRaceAndAddsNoHangOrMisuse) {
  const uint32_t programs = Programs(4000);
  std::map<std::string, uint32_t> cures;
  std::map<std::string, uint32_t> faults;
  for (uint32_t seed = 1; seed <= programs; ++seed) {
    Program program = RandomProgram(seed, /*pipe_clients=*/false);
    // Any added instruction can overfill a queue of two.
    program.queue_depth = Program().queue_depth;
    const std::string what = FaultOfCures(program, cures).what;
    if (what.empty() || ++faults[what] > 1) continue;
    const Program least = Shrink(
        program, [&](const Program& less) { return FaultOfCures(less, cures).what == what; });
    ADD_FAILURE() << fmt::format("seed {}: {}\n{}{}", seed, what, least.ToString(),
                                 FaultOfCures(least, cures).report);
  }
  EXPECT_EQ(faults, decltype(faults)());
  EXPECT_GT(cures["put SetFlag"], programs / 20);
  EXPECT_GT(cures["put PipeBarrier"], programs / 20);
  EXPECT_LT(cures["first"], programs / 100);
  for (const auto& [cure, count] : cures) RecordProperty(cure, static_cast<int>(count));
}

TEST(Cure, TakesAFreeIdAndThenABarrier) {
  // Ids 6 and 7 are reserved, and the 910 has only four.
  for (const auto& [chip, ids] : {std::pair("a2", 6), {"910", 4}}) {
    Program program{.chip = chip, .clients = {{}}};
    std::vector<Instruction>& code = program.clients[0].code;
    code = {Copy(Local(0), Gm(0), 32), Abs(Local(64), Local(0), 8)};
    for (int id = 0; id <= ids; ++id) {
      program.NumberLines();
      const std::string fix = Play(program, 1).findings.at(0).fix;
      EXPECT_EQ(fix, id == ids ? "put PipeBarrier ALL before line 2"
                               : fmt::format("put SetFlag MTE2_V {0} and WaitFlag MTE2_V {0} "
                                             "before line 2",
                                             id));
      EXPECT_EQ(Play(Cured(program, fix), 1).text, "");
      // An id is taken even if its first use comes after the race.
      code.insert(code.end(), {SetFlag(Event::MTE2_V, id), WaitFlag(Event::MTE2_V, id)});
    }
  }
}

TEST(Memory, DependsOnTheRangesInUseNotOnTheInstructionsRun) {
  constexpr int kWarmUp = 40;
  constexpr int kRounds = 500;
  // A queue's position in its blocks differs from round to round. One leaked allocation in each
  // round would be three times this.
  constexpr int64_t kSlackBytes = 4096;
  int measured = 0;
  for (uint32_t seed = 1; seed <= Programs(100); ++seed) {
    const Program program = RandomProgram(seed, /*pipe_clients=*/true);
    Program twice = program;
    for (size_t i = 0; i < twice.clients.size(); ++i) {
      std::ranges::copy(program.clients[i].code, std::back_inserter(twice.clients[i].code));
    }
    const Verdict verdict = Judge(twice);
    if (verdict.illegal || verdict.hangs || verdict.timing_matters ||
        verdict.kinds.contains("unconsumed-flag") || program.resident_blocks != 0) {
      continue;
    }
    Rig rig(program);
    for (size_t client = 0; client < program.clients.size(); ++client) rig.Attach(client);
    const auto bytes_after = [&](int rounds) {
      for (int round = 0; round < rounds; ++round) {
        for (size_t i = 0; i < program.clients.size(); ++i) rig.Post(i, program.clients[i].code);
        rig.Run();
      }
      return LiveHeapBytes();
    };
    const int64_t early = bytes_after(kWarmUp);
    EXPECT_LT(bytes_after(kRounds) - early, kSlackBytes) << "seed " << seed << "\n"
                                                         << program.ToString();
    ++measured;
  }
  EXPECT_GT(measured, 40);
}

TEST(Memory, DoesNotGrowWithTheSquareOfTheBlocks) {
  Program program{.blocks = 1000, .resident_blocks = 2};
  for (int core = 0; core < program.blocks; ++core) program.clients.push_back({core});
  Rig rig(program);
  const int64_t before = LiveHeapBytes();
  for (int core = 0; core < program.blocks - 1; ++core) {
    rig.Attach(core);
    rig.Post(core, {Scalar(AccessOp::kWrite, Gm(0))}, /*finish=*/true);
    rig.Run();
  }
  EXPECT_LT(LiveHeapBytes() - before, program.blocks * 1024);
}

TEST(Memory, GrowsWithTheRangesInUse) {
  Rig rig({.clients = {{}}});
  rig.Attach(0);
  const int64_t before = LiveHeapBytes();
  for (int i = 0; i < 1000; ++i) rig.Post(0, {Abs(Local(64 * i), Local(64 * i), 8)});
  rig.Run();
  EXPECT_GT(LiveHeapBytes() - before, 1000 * 16);
}

}  // namespace
}  // namespace vnpu::test
