// The device as a state machine: every order of events is chosen by the test, and none by a clock.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/unit/model/generator.h"
#include "tests/unit/model/rig.h"

namespace vnpu::test {
namespace {

using device::Ticket;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using enum Event;
using enum Pipe;

// "parked", "ok", or the error's number and message.
std::string Status(Rig& rig, Ticket ticket) {
  rig.Run();
  const device::Reply* reply = rig.ReplyTo(ticket);
  if (reply == nullptr) return "parked";
  return reply->error ? std::to_string(static_cast<int>(*reply->error)) + " " + reply->message
                      : "ok";
}

auto Fails(ErrorCode code, const std::string& words = "") {
  return testing::AllOf(testing::StartsWith(std::to_string(static_cast<int>(code)) + " "),
                        HasSubstr(words));
}

Instruction At(uint32_t line, Instruction instruction) {
  instruction.site = line;
  return instruction;
}

Program CoreClients(int blocks) {
  Program program{.blocks = blocks};
  for (int core = 0; core < blocks; ++core) program.clients.push_back({core});
  return program;
}

void AttachAll(Rig& rig, const Program& program) {
  for (size_t client = 0; client < program.clients.size(); ++client) rig.Attach(client);
  rig.Run();
}

Outcome Finish(Rig& rig) {
  rig.End();
  while (rig.Run()) {
  }
  EXPECT_TRUE(rig.Report().over);
  return rig.Report();
}

// Client 0 waits, and client 1 signals.
struct Handoff {
  const char* name;
  Program program;
  Instruction wait;
  Instruction signal;
  bool signaller_waits_too = false;
};

const Handoff kHandoffs[] = {
    {"flag", {.clients = {{0, V}, {0, MTE2}}}, WaitFlag(MTE2_V, 0), SetFlag(MTE2_V, 0)},
    {"slot", CoreClients(2), IBWait(1, 0), IBSet(1, 0)},
    {"slot of pipe clients",
     {.blocks = 2, .clients = {{0, MTE2}, {1, MTE3}}},
     IBWait(1, 0),
     IBSet(1, 0)},
    {"counter",
     {.kernel = KernelType::kMix1To1, .clients = {{1}, {0}}},
     CrossWait(2, kNone, 3),
     CrossSet(2, FIX, 3)},
    {"counter on a pipe",
     {.chip = "950", .kernel = KernelType::kMix1To1, .clients = {{1}, {0}}},
     CrossWait(2, V, 3),
     CrossSet(2, FIX, 3)},
    {"hard SyncAll", CoreClients(2), SyncAll(), SyncAll(), true},
    {"soft SyncAll", CoreClients(2), SoftSyncAll(0), SoftSyncAll(0), true},
};

// Each letter is an input: w the wait, s the signal, x the withdrawal. A dot lets the device run
// to rest, and a comma lets it take one step.
void PlayHandoff(const Handoff& handoff, std::string_view inputs, ErrorCode code) {
  Rig rig(handoff.program);
  AttachAll(rig, handoff.program);
  Ticket wait = 0;
  Ticket signal = 0;
  for (const char input : inputs) {
    if (input == 'w') wait = rig.Call(0, handoff.wait);
    if (input == 's') signal = rig.Call(1, handoff.signal);
    if (input == 'x') rig.Withdraw(0, wait, code);
    if (input == '.') rig.Run();
    if (input == ',') rig.Run(1);
  }
  const std::string status = Status(rig, wait);
  if (inputs.find('s') > inputs.find('x')) {
    EXPECT_THAT(status, Fails(code));
  }
  if (inputs.ends_with(".x") && inputs.find('s') < inputs.find('x')) {
    EXPECT_EQ(status, "ok");
  }
  if (status != "ok") {
    EXPECT_THAT(status, Fails(code));
    EXPECT_EQ(Status(rig, signal), handoff.signaller_waits_too ? "parked" : "ok");
    EXPECT_EQ(Status(rig, rig.Call(0, handoff.wait)), "ok") << "the signal was lost";
  }
  EXPECT_EQ(Status(rig, signal), "ok");
  EXPECT_THAT(Status(rig, rig.Call(0, handoff.wait, /*try_only=*/true)),
              Fails(ErrorCode::kDeadlineExceeded))
      << "the signal was taken twice";
  EXPECT_EQ(Finish(rig).text, "");
}

TEST(Withdrawal, LeavesTheSignalTakenOnceOrStillThere) {
  for (const Handoff& handoff : kHandoffs) {
    for (const ErrorCode code : {ErrorCode::kDeadlineExceeded, ErrorCode::kCancelled}) {
      for (const char* inputs : {"w.x.s", "w.xs", "wxs", "w.s.x", "s.w.x", "w.sx", "wsx", "s.wx",
                                 "w.s,x", "w.s,,x", "w.s,,,x", "s.w,x", "sw,x", "sw,,x"}) {
        SCOPED_TRACE(std::string(handoff.name) + ": " + inputs);
        PlayHandoff(handoff, inputs, code);
      }
    }
  }
}

TEST(Withdrawal, OfAnAnonymousWaitLeavesTheFlagForTheNext) {
  Rig rig({});
  const Ticket first = rig.CallAnonymously(0, WaitFlag(MTE2_V, 0));
  const Ticket second = rig.CallAnonymously(0, WaitFlag(MTE2_V, 0));
  rig.Run();
  rig.Withdraw(0, first, ErrorCode::kDeadlineExceeded);
  EXPECT_THAT(Status(rig, first), Fails(ErrorCode::kDeadlineExceeded, "a SetFlag from MTE2"));
  EXPECT_EQ(Status(rig, second), "parked");
  EXPECT_EQ(Status(rig, rig.CallAnonymously(0, SetFlag(MTE2_V, 0))), "ok");
  EXPECT_EQ(Status(rig, second), "ok");
  rig.Withdraw(0, second, ErrorCode::kCancelled);
  EXPECT_EQ(Status(rig, second), "ok");
  EXPECT_EQ(Finish(rig).text, "");
}

TEST(Withdrawal, OfABlockedIBSetLeavesOneSignal) {
  Rig rig({.blocks = 2});
  EXPECT_EQ(Status(rig, rig.CallAnonymously(0, IBSet(0, 0))), "ok");
  const Ticket second = rig.CallAnonymously(0, IBSet(0, 0));
  EXPECT_EQ(Status(rig, second), "parked");
  rig.Withdraw(0, second, ErrorCode::kCancelled);
  EXPECT_EQ(Status(rig, rig.CallAnonymously(1, IBWait(0, 0))), "ok");
  EXPECT_EQ(rig.ReadWorkspace(0), 0);
  EXPECT_EQ(Finish(rig).text, "");
}

TEST(Withdrawal, OfAWaitDoesNotHideADoubleSet) {
  const Program program = CoreClients(1);
  Rig rig(program);
  AttachAll(rig, program);
  EXPECT_THAT(Status(rig, rig.Call(0, WaitFlag(MTE2_V, 0), /*try_only=*/true)),
              Fails(ErrorCode::kDeadlineExceeded));
  rig.Post(0, {SetFlag(MTE2_V, 0), SetFlag(MTE2_V, 0), WaitFlag(MTE2_V, 0), WaitFlag(MTE2_V, 0)});
  EXPECT_THAT(Finish(rig).Kinds(), ElementsAre("double-set"));
}

TEST(Withdrawal, OfALockLeavesTheMutexFree) {
  const Program program{.chip = "950", .clients = {{0}}};
  Rig rig(program);
  AttachAll(rig, program);
  rig.Post(0, {WaitFlag(MTE2_V, 0), Lock(V, 1), Unlock(V, 1)});
  EXPECT_THAT(Status(rig, rig.Call(0, Lock(MTE3, 1), /*try_only=*/true)),
              Fails(ErrorCode::kDeadlineExceeded));
  rig.Post(0, {SetFlag(MTE2_V, 0)});
  EXPECT_EQ(Status(rig, rig.Call(0, Lock(MTE3, 1))), "ok");
  rig.Post(0, {Unlock(MTE3, 1)});
  EXPECT_EQ(Finish(rig).text, "");
}

TEST(Deadlock, OfAFlagIsReportedAsItFormsWhileOtherCoresRunOn) {
  const Program program = CoreClients(3);
  Rig rig(program);
  AttachAll(rig, program);
  const Ticket wait = rig.Call(0, At(1, WaitFlag(MTE2_S, 0)));
  EXPECT_THAT(Status(rig, wait), Fails(ErrorCode::kAborted, "deadlock: aiv0 waits in WaitFlag"));
  EXPECT_TRUE(rig.Halted(0));

  const Ticket slot = rig.Call(1, At(2, IBWait(0, 0)));
  EXPECT_EQ(Status(rig, rig.Call(2, Barrier(ALL))), "ok");
  EXPECT_EQ(Status(rig, slot), "parked") << "core 2 may still set the slot";
  EXPECT_FALSE(rig.Report().over);

  rig.Post(2, {}, /*finish=*/true);
  EXPECT_THAT(Status(rig, slot), Fails(ErrorCode::kAborted, "but aiv0 is held by WaitFlag"));
  const Outcome outcome = rig.Report();
  ASSERT_THAT(outcome.Kinds(), ElementsAre("deadlock"));
  EXPECT_TRUE(outcome.stopped);
  EXPECT_THAT(outcome.findings[0].lines, ElementsAre(1, 2));
}

TEST(Deadlock, IsExplainedAsItStandsAtTheEnd) {
  Program program = CoreClients(4);
  for (ClientCode& client : program.clients) client.code = {SyncAll()};
  program.clients[3].code = {WaitFlag(MTE2_S, 0)};
  for (uint32_t seed = 0; seed < 20; ++seed) {
    EXPECT_THAT(Play(program, seed).text, testing::Not(HasSubstr("aiv1 has not")));
  }
}

TEST(Deadlock, IsReportedWhileAnotherCoreIsBusy) {
  const Program program = CoreClients(2);
  Rig rig(program);
  AttachAll(rig, program);
  rig.Post(1, std::vector(20000, Barrier(V)));
  const Ticket wait = rig.Call(0, WaitFlag(MTE2_S, 0));
  for (int slice = 0; slice < 1000; ++slice) ASSERT_TRUE(rig.Run(10));
  ASSERT_NE(rig.ReplyTo(wait), nullptr);
  EXPECT_EQ(rig.ReplyTo(wait)->error, ErrorCode::kAborted);
}

TEST(Deadlock, IsNotCalledWhileAClientHasYetToArrive) {
  Rig rig({.clients = {{0, V}, {0, MTE2}}});
  rig.Attach(0);
  const Ticket wait = rig.Call(0, WaitFlag(MTE2_V, 0));
  EXPECT_EQ(Status(rig, wait), "parked");
  rig.Attach(1);
  rig.Post(1, {SetFlag(MTE2_V, 1)});
  EXPECT_EQ(Status(rig, wait), "parked");
  rig.Post(1, {}, /*finish=*/true);
  EXPECT_THAT(Status(rig, wait), Fails(ErrorCode::kAborted, "only the id differs"));
}

TEST(Deadlock, OfAFullQueueHoldsTheIssuer) {
  for (const int depth : {2, 3}) {
    Program program{.queue_depth = depth, .clients = {{0}}};
    program.clients[0].code = {WaitFlag(MTE2_V, 0), Barrier(V), Barrier(V), SetFlag(MTE2_V, 0)};
    EXPECT_THAT(Play(program, 1).text,
                testing::Conditional(depth == 2, HasSubstr("the full queue of V"), IsEmpty()));
  }
}

TEST(OpenLaunch, GoesOnAfterATimeoutAndADeadlock) {
  Rig rig({});
  const Ticket late = rig.CallAnonymously(0, WaitFlag(MTE2_V, 0));
  rig.Run();
  rig.Withdraw(0, late, ErrorCode::kDeadlineExceeded);

  const Ticket v = rig.CallAnonymously(0, WaitFlag(MTE2_V, 0));
  EXPECT_EQ(Status(rig, v), "parked");
  const Ticket mte2 = rig.CallAnonymously(0, WaitFlag(V_MTE2, 0));
  EXPECT_THAT(Status(rig, v), Fails(ErrorCode::kAborted, "deadlock"));
  EXPECT_THAT(Status(rig, mte2), Fails(ErrorCode::kAborted, "deadlock"));

  const Ticket again = rig.CallAnonymously(0, WaitFlag(MTE2_V, 0));
  rig.CallAnonymously(0, SetFlag(MTE2_V, 0));
  EXPECT_EQ(Status(rig, again), "ok");
  const Outcome outcome = Finish(rig);
  EXPECT_THAT(outcome.Kinds(), ElementsAre("deadlock"));
  EXPECT_THAT(outcome.text, HasSubstr("cycle: aiv0 V -> aiv0 MTE2 -> aiv0 V"));
  EXPECT_FALSE(outcome.stopped);
}

TEST(OpenLaunch, EndsInADeadlockIfAPostedWaitIsLeft) {
  for (const Instruction& wait : {WaitFlag(MTE2_V, 0), IBWait(1, 0), SyncAll()}) {
    for (const bool finished : {false, true}) {
      Rig rig({.blocks = 2, .open = true, .clients = {{0}}});
      rig.Attach(0);
      rig.Post(0, {wait, Barrier(V)}, finished);
      rig.Run();
      EXPECT_FALSE(rig.Report().over);
      EXPECT_THAT(Finish(rig).Kinds(), ElementsAre("deadlock"));
    }
  }
}

TEST(OpenLaunch, KeepsAutoSyncForTheQueuedWorkOfAClientThatHasLeft) {
  for (const bool autosync : {false, true}) {
    Rig rig({.autosync = autosync, .open = true, .clients = {{0}}});
    rig.Attach(0);
    const Instruction step = Abs(Local(0), Local(0), 8);
    rig.Post(0, {WaitFlag(MTE2_V, 0), At(1, step), At(2, step)}, /*finish=*/true);
    rig.Run();
    rig.CallAnonymously(0, SetFlag(MTE2_V, 0));
    EXPECT_EQ(Finish(rig).Kinds().contains("race"), !autosync);
  }
}

TEST(OpenLaunch, OnlyWarnsOfADoubleSet) {
  Rig rig({});
  for (const Instruction& call :
       {SetFlag(MTE2_V, 0), SetFlag(MTE2_V, 0), WaitFlag(MTE2_V, 0), WaitFlag(MTE2_V, 0)}) {
    EXPECT_EQ(Status(rig, rig.CallAnonymously(0, call)), "ok");
  }
  const Outcome outcome = Finish(rig);
  ASSERT_THAT(outcome.Kinds(), ElementsAre("double-set"));
  EXPECT_EQ(outcome.findings[0].severity, "warning");
}

TEST(OpenLaunch, LetsTheHostWakeASlot) {
  Rig rig({});
  const Ticket wait = rig.CallAnonymously(0, IBWait(0, 0));
  EXPECT_EQ(Status(rig, wait), "parked");
  rig.WriteWorkspace(0, 1);
  EXPECT_EQ(Status(rig, wait), "ok");
  EXPECT_EQ(rig.ReadWorkspace(0), 0);
}

TEST(Timeout, NamesWhoNeverArrivedFellSilentOrPolls) {
  Rig rig(CoreClients(4));
  for (const int client : {0, 2, 3}) rig.Attach(client);
  const Ticket wait = rig.Call(0, At(7, IBWait(1, 0)));
  rig.Run();
  rig.Post(3, {Flush(Gm(0)), Scalar(AccessOp::kRead, Gm(0))});
  rig.Run();
  rig.TimeOut();
  EXPECT_THAT(Status(rig, wait), Fails(ErrorCode::kAborted, "no progress for 30 s"));
  const Outcome outcome = rig.Report();
  ASSERT_THAT(outcome.Kinds(), ElementsAre("timeout"));
  EXPECT_THAT(outcome.findings[0].lines, ElementsAre(0, 7));
  for (const char* words : {"aiv1 never arrived", "aiv2 on host is connected but has fallen silent",
                            "aiv3 on host is polling"}) {
    EXPECT_THAT(outcome.text, HasSubstr(words));
  }
}

TEST(Poll, ComesAfterTheWriteItSeesAndWhatThatIssuerWaitedFor) {
  const auto kinds = [](bool drained, bool flushed, bool sees_it) {
    const Program program = CoreClients(2);
    Rig rig(program);
    AttachAll(rig, program);
    const std::vector poll = {Flush(Gm(0)), At(3, Scalar(AccessOp::kRead, Gm(0)))};
    rig.Post(1, poll);
    rig.Run();
    rig.Post(0, {At(1, Copy(Gm(64), Local(0), 32)), Barrier(drained ? ALL : V),
                 At(2, Scalar(AccessOp::kWrite, Gm(0), 1)), Flush(Gm(flushed ? 0 : 128))});
    rig.Run();
    if (sees_it) rig.Post(1, poll);
    rig.Post(1, {At(4, Copy(Local(0), Gm(64), 32))});
    return Finish(rig).Kinds();
  };
  EXPECT_THAT(kinds(true, true, true), IsEmpty());
  EXPECT_THAT(kinds(false, true, true), ElementsAre("race"));
  EXPECT_THAT(kinds(true, false, true), ElementsAre("stale-cache"));
  EXPECT_THAT(kinds(true, true, false), ElementsAre("race"));
}

TEST(Timeout, TakesPollingForNoProgress) {
  const Instruction first = Scalar(AccessOp::kRead, Gm(0));
  const Instruction second = Scalar(AccessOp::kRead, Gm(64));
  const auto progresses = [](const std::vector<Instruction>& loop) {
    Rig rig(CoreClients(1));
    rig.Attach(0);
    uint64_t progress[3];
    for (uint64_t& so_far : progress) {
      rig.Post(0, loop);
      rig.Run();
      so_far = rig.Progress();
    }
    return progress[2] > progress[1];
  };
  EXPECT_FALSE(progresses({Flush(Gm(0)), first, Flush(Gm(64)), second}));
  EXPECT_FALSE(progresses({first, Flush(Gm(0)), second, Flush(Gm(64))}));
  EXPECT_FALSE(progresses({first}));
  EXPECT_TRUE(progresses({first, second}));
}

TEST(PeerLost, StopsTheLaunchUnlessThePeerHadSentEverything) {
  for (const bool sent_everything : {false, true}) {
    const Program program = CoreClients(2);
    Rig rig(program);
    AttachAll(rig, program);
    const Ticket wait = rig.Call(0, IBWait(1, 0));
    rig.Run();
    if (sent_everything) rig.Post(1, {IBSet(1, 0)}, /*finish=*/true);
    rig.Lose(1);
    if (sent_everything) {
      EXPECT_EQ(Status(rig, wait), "ok");
      EXPECT_EQ(Finish(rig).text, "");
    } else {
      EXPECT_THAT(Status(rig, wait), Fails(ErrorCode::kAborted, "the client of aiv1 on host"));
      EXPECT_THAT(rig.Report().Kinds(), ElementsAre("peer-lost"));
    }
  }
}

TEST(Access, OfNoBytesClashesWithNothing) {
  for (const int64_t bytes : {0, 1}) {
    Program program = CoreClients(2);
    program.clients[0].code = {Access(MTE3, AccessOp::kWrite, Gm(0), 8),
                               Scalar(AccessOp::kWrite, Gm(64), 1)};
    program.clients[1].code = {Access(S, AccessOp::kWrite, Gm(4), bytes),
                               Access(MTE3, AccessOp::kWrite, Gm(72), bytes)};
    program.NumberLines();
    for (uint32_t seed = 0; seed < 8; ++seed) {
      EXPECT_EQ(Play(program, seed).findings.size(), 2 * bytes);
    }
  }
}

TEST(Waves, StartBlocksAsCoresBecomeFreeAndOrderNothing) {
  Program program = CoreClients(4);
  program.resident_blocks = 2;
  Rig rig(program);
  const Ticket attached[] = {rig.Attach(0), rig.Attach(1), rig.Attach(2), rig.Attach(3)};
  const auto statuses = [&] {
    std::string all;
    for (const Ticket ticket : attached) all += Status(rig, ticket) + " ";
    return all;
  };
  EXPECT_EQ(statuses(), "ok ok parked parked ");
  rig.Post(1, {At(1, Copy(Gm(0), Local(0), 32))}, /*finish=*/true);
  EXPECT_EQ(statuses(), "ok ok ok parked ");
  rig.Post(2, {At(2, Copy(Local(0), Gm(0), 32))}, /*finish=*/true);
  EXPECT_EQ(statuses(), "ok ok ok ok ");
  EXPECT_THAT(Finish(rig).Kinds(), ElementsAre("race"));
}

TEST(Waves, AreCancelledByADeadlock) {
  Program program = CoreClients(2);
  program.resident_blocks = 1;
  Rig rig(program);
  rig.Attach(0);
  const Ticket second = rig.Attach(1);
  rig.Post(0, {WaitFlag(MTE2_V, 0)}, /*finish=*/true);
  EXPECT_THAT(Status(rig, second), Fails(ErrorCode::kAborted, "deadlock"));
  EXPECT_THAT(rig.Report().Kinds(), ElementsAre("deadlock"));
}

TEST(IllegalCall, IsRefusedByNameAndChangesNothing) {
  Instruction unknown_kind;
  unknown_kind.kind = static_cast<Kind>(99);
  const std::pair<Instruction, const char*> calls[] = {
      {SetFlag(MTE2_V, 8), "event_id is 8; it must be 0 to 7"},
      {WaitFlag(MTE2_V, -1), "event_id is -1"},
      {SetFlag(static_cast<Event>(0xff), 0), "event must be one of"},
      {WaitFlag(M_MTE1, 0), "the pipes of aiv0 on chip a2 are S, V, MTE2, MTE3"},
      {Barrier(S), "has no barrier"},
      {Barrier(static_cast<Pipe>(200)), "the pipes of aiv0"},
      {IBSet(1, 0), "block_idx is 1; it must be 0 to 0"},
      {IBSet(0, INT32_MAX - 1), "of its workspace"},
      {CrossSet(4, V, 0), "has modes 0, 1 and 2"},
      {CrossSet(2, V, 0), "needs a mix launch"},
      {CrossWait(0, kNone, 16), "id is 16"},
      {Lock(V, 0), "chip a2 does not have this call"},
      {Copy(Gm(0), Gm(64), 32), "nothing copies from"},
      {Copy(Gm(kDataBytes - 4), Local(0), 32), "has 512 bytes"},
      {Copy(Gm(0, 77), Local(0), 32), "allocation 77 does not exist"},
      {Copy(Gm(0), Local(4), 32), "no multiple of 32"},
      {Scalar(AccessOp::kWrite, Gm(-4), 1), "has 512 bytes"},
      {Access(V, AccessOp::kWrite, Local(0, Memory::L0C), 4), "has no memory"},
      {unknown_kind, "no kind of instruction"},
      {SyncAll(0x80), "flags 0x80 are unknown"},
  };
  const Program program = CoreClients(1);
  Rig rig(program);
  AttachAll(rig, program);
  rig.Post(0, {SetFlag(MTE2_V, 0)});
  rig.Run();
  const std::string before = rig.Snapshot();
  for (const auto& [call, words] : calls) {
    EXPECT_THAT(Status(rig, rig.Call(0, call)), Fails(ErrorCode::kInvalidArgument, words));
    EXPECT_EQ(rig.Snapshot(), before) << words;
  }
  rig.Post(0, {WaitFlag(MTE2_V, 0)});
  EXPECT_EQ(Finish(rig).text, "");
}

TEST(IllegalCall, IsAFindingIfItWasPosted) {
  const Program program = CoreClients(2);
  Rig rig(program);
  AttachAll(rig, program);
  const Ticket bystander = rig.Call(1, IBWait(0, 0));
  rig.Post(0, {SetFlag(MTE2_V, 0), SetFlag(MTE2_V, 8)});
  EXPECT_THAT(Status(rig, bystander), Fails(ErrorCode::kAborted, "illegal-instruction"));
  EXPECT_THAT(rig.Report().Kinds(), ElementsAre("illegal-instruction"));
}

// Issues the next instruction in some way, or does something to the client.
void Disturb(Rig& rig, Dice& dice, int client, const Instruction& next,
             std::vector<std::pair<int, Ticket>>& calls) {
  const int choice = dice.Below(100);
  if (choice < 55) {
    rig.Post(client, {next}, /*finish=*/choice < 2);
  } else if (choice < 90) {
    calls.emplace_back(client, rig.Call(client, next, /*try_only=*/choice < 62));
  } else if (choice < 91) {
    rig.Lose(client);
  } else if (choice < 95) {
    calls.emplace_back(client, rig.Attach(client));
  } else if (next.kind == Kind::kFlag || next.kind == Kind::kSlot) {
    calls.emplace_back(client, rig.CallAnonymously(0, next));
  }
}

TEST(AnyInputs, GetOneReplyEachAndLetTheLaunchEnd) {
  for (uint32_t seed = 1; seed <= 2000; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    Program program = RandomProgram(seed, /*pipe_clients=*/true);
    program.resident_blocks = 0;
    program.open = seed % 2 == 0;
    Rig rig(program);
    AttachAll(rig, program);
    std::vector<std::pair<int, Ticket>> calls;
    std::vector<size_t> issued(program.clients.size());
    for (int turn = 0; turn < 100; ++turn) {
      const int client = dice.Below(issued.size());
      const std::vector<Instruction>& code = program.clients[client].code;
      if (code.empty()) continue;
      try {
        Disturb(rig, dice, client, code[issued[client]++ % code.size()], calls);
      } catch (const Error&) {
        continue;  // A refusal has no ticket.
      }
      if (!calls.empty() && dice.Percent(20)) {
        const auto [caller, ticket] = calls[calls.size() - 1 - dice.Below(calls.size()) / 4];
        rig.Withdraw(caller, ticket, ErrorCode::kDeadlineExceeded);
      }
      if (dice.Percent(70)) rig.Run(1 + dice.Below(20));
    }
    ASSERT_TRUE(Finish(rig).over);
    for (const auto& [caller, ticket] : calls) ASSERT_NE(rig.ReplyTo(ticket), nullptr);
  }
}

TEST(Roster, GivesEachSeatOneOwner) {
  Rig rig({.clients = {{0, V}}});
  rig.Attach(0);
  EXPECT_THROW(rig.Attach(0), AlreadyExists);
  EXPECT_THROW(rig.CallAnonymously(0, SetFlag(MTE2_V, 0)), FailedPrecondition);
  rig.Post(0, {}, /*finish=*/true);
  EXPECT_THROW(rig.Post(0, {Barrier(V)}), Aborted);
}

}  // namespace
}  // namespace vnpu::test
