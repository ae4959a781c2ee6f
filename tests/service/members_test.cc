// How ranks find their run, in orders that whole processes could not be held to.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/service/caller.h"

namespace vnpu::service {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

class MembersTest : public testing::Test {
 protected:
  // Of two ranks, with no lease, unless `fields` says otherwise.
  TestCallPtr Arrive(int rank, std::string fields) {
    if (fields.find("lease") == std::string::npos) fields += " lease {}";
    return npu_.Start("JoinRun", fmt::format("ranks: 2 rank: {} {}", rank, fields));
  }
  v1::JoinRunResponse Join(int rank, const std::string& fields = "") {
    return Arrive(rank, fields)->Get<v1::JoinRunResponse>();
  }
  TestCallPtr Step(const v1::JoinRunResponse& rank, int number, const std::string& method,
                   const std::string& fields = "") {
    return npu_.Start(method, fmt::format("step {{ member: '{}' number: {} }} {}", rank.member(),
                                          number, fields));
  }
  TestCallPtr Attend(const v1::JoinRunResponse& rank) {
    return npu_.Start("Attend", fmt::format("holder: '{}'", rank.member()));
  }
  std::string Renew(const v1::JoinRunResponse& rank) {
    return npu_.Status("Renew", fmt::format("holder: '{}'", rank.member()));
  }
  void AwaitLoss() {
    Until([&] { return npu_.service().stats().lost_leases_total == 1; });
  }

  Caller npu_{{.launch_timeout = 0s}};
};

TEST_F(MembersTest, EqualUnnamedJobsRunSideBySideInOrderOfArrival) {
  const std::string first = Join(0).device();
  const std::string second = Join(0, "nonce: 'n'").device();
  EXPECT_NE(first, second);
  EXPECT_EQ(Join(1).device(), first);
  EXPECT_EQ(Join(0, "nonce: 'n'").device(), second);
  EXPECT_EQ(Join(1).device(), second);
}

TEST_F(MembersTest, ARankPrefersEqualArgumentsToThoseThatDifferByItsNumber) {
  const std::string zero = Join(0, "command_line { digest: 1 numbers: 0 }").device();
  const TestCallPtr of_one = Arrive(1, "command_line { digest: 1 numbers: 1 }");
  EXPECT_EQ(Join(1, "command_line { digest: 1 numbers: 0 }").device(), zero);
  EXPECT_EQ(Join(0, "command_line { digest: 1 numbers: 1 }").device(),
            of_one->Get<v1::JoinRunResponse>().device());
}

TEST_F(MembersTest, ARetryIsNotTakenForTheLateRankOfAFailedRun) {
  Join(0, "device: 'r' lease { nanos: 1000 }");
  AwaitLoss();
  const TestCallPtr second = Arrive(1, "device: 'r'");
  npu_.AwaitParked("r", 1);
  Step(Join(0, "device: 'r'"), 1, "Allocate")->Await();
  EXPECT_EQ(Step(second->Get<v1::JoinRunResponse>(), 1, "Allocate")->Status(), "OK");
}

TEST_F(MembersTest, AnInterruptedRunWaitsForNobody) {
  const auto first = Join(0, "device: 'r'");
  Step(first, 1, "StartLaunch", "spec { blocks: 2 roster { all_cores: true } }")->Await();
  npu_.Get("InterruptLaunch", "device: 'r'");
  Step(first, 2, "AwaitReport")->Await();
  npu_.Get("LeaveRun", fmt::format("member: '{}'", first.member()));
  EXPECT_EQ(npu_.Devices().size(), 1);
}

TEST_F(MembersTest, NobodyJoinsWhileAMemberIsDisconnected) {
  const auto first = Join(0, "device: 'r'");
  Attend(first)->Cancel();
  const TestCallPtr second = Arrive(1, "device: 'r'");
  npu_.AwaitParked("r", 1);
  const TestCallPtr reconnected = Attend(first);
  EXPECT_EQ(second->Status(), "OK");
  EXPECT_EQ(Renew(first), "OK");
}

TEST_F(MembersTest, ARankWithNoLeaseIsReplacedOnlyIfItIsDisconnected) {
  const auto first = Join(0, "device: 'r'");
  const TestCallPtr attendance = Attend(first);
  EXPECT_THAT(Arrive(0, "device: 'r'")->Status(),
              AllOf(StartsWith("ALREADY_EXISTS"), HasSubstr("vnpu free r")));
  attendance->Cancel();
  EXPECT_EQ(Renew(Join(0, "device: 'r'")), "OK");
  EXPECT_THAT(Renew(first), StartsWith("NOT_FOUND"));
}

TEST_F(MembersTest, AParkedCallKeepsNoLeaseWhoseHeartbeatsHaveStopped) {
  const auto frozen = Join(1, "lease { seconds: 1 } sends_heartbeats: true");
  EXPECT_THAT(Step(frozen, 1, "Allocate")->Status(), HasSubstr("sent nothing for its lease"));
}

TEST_F(MembersTest, AStalledRankThatHoldsRank0BackIsGivenUp) {
  const auto first = Join(0, "timeout { nanos: 1000000 }");
  const auto stalled = Join(1);
  Step(first, 1, "Allocate", "size: 8000000")->Await();
  for (int step = 2; step < 12; ++step) {
    Step(first, step, "ReadMemory", "allocation: 1 size: 8000000")->Await();
  }
  EXPECT_THAT(Renew(stalled), HasSubstr("has stalled"));
}

}  // namespace
}  // namespace vnpu::service
