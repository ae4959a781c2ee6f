// Devices, parked calls and leases, with no transport.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "common/isa/level.h"
#include "tests/service/caller.h"

namespace vnpu::service {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

constexpr char kFlag[] = "event: MTE2_V timeout { seconds: 1000 }";

// Device "d" gets a launch of two blocks, which never times out.
void Launch(Caller& npu) {
  npu.Get("CreateDevice", "device: 'd'");
  npu.Get("StartLaunch", "device: 'd' spec { blocks: 2 roster { all_cores: true } timeout {} }");
}

std::string Attach(Caller& npu, const std::string& fields) {
  return npu.Get<v1::AttachResponse>("Attach", "device: 'd' " + fields).client();
}

TEST(Service, StatesItsInstructionLevel) {
  EXPECT_EQ(Caller().Get<v1::ServerInfo>("GetServerInfo").instruction_level(), kInstructionLevel);
}

TEST(Service, ParksAWaitUntilItsSet) {
  Caller npu;
  const TestCallPtr wait = npu.Start("WaitFlag", kFlag);
  npu.AwaitParked("default", 1);
  EXPECT_FALSE(wait->answered());
  npu.Get("SetFlag", kFlag);
  EXPECT_EQ(wait->Status(), "OK");
}

TEST(Service, ACancelledWaitConsumesNothing) {
  Caller npu;
  const TestCallPtr wait = npu.Start("WaitFlag", kFlag);
  npu.AwaitParked("default", 1);
  wait->Cancel();
  npu.AwaitParked("default", 0);
  npu.Get("SetFlag", kFlag);
  EXPECT_EQ(npu.Status("WaitFlag", "event: MTE2_V timeout {}"), "OK");
  EXPECT_THAT(npu.Status("WaitFlag", "event: MTE2_V timeout {}"), StartsWith("DEADLINE_EXCEEDED"));
}

TEST(Service, ARetriedOperationTakesEffectOnce) {
  Caller npu;
  for (const int step : {7, 7, 8}) {
    npu.Get("Allocate", fmt::format("size: 32 step {{ number: {} }}", step));
  }
  EXPECT_EQ(npu.service().stats().gm_bytes, 64);
}

TEST(Service, AClientIsLostWhenItsLeaseRunsOut) {
  Caller npu;
  Launch(npu);
  const std::string waiter = Attach(npu, "core: 0 lease {}");
  const TestCallPtr wait =
      npu.Start("IBWait", "timeout { seconds: 1000 } client: '" + waiter + "'");
  npu.AwaitParked("d", 1);
  Attach(npu, "core: 1 host: 'alpha' lease { nanos: 1000000 }");
  EXPECT_THAT(wait->Status(), AllOf(StartsWith("ABORTED"), HasSubstr("aiv1 on alpha")));
  EXPECT_EQ(npu.Get<v1::Report>("AwaitReport", "device: 'd'").findings(0).kind(), "peer-lost");
}

TEST(Service, AnInterruptSaysWhereTheCoresAre) {
  Caller npu;
  Launch(npu);
  npu.Start("IBWait", "timeout { seconds: 1000 } client: '" + Attach(npu, "lease {}") + "'");
  npu.Get("InterruptLaunch", "device: 'd' launch: 9 reason: 'interrupted too late'");
  npu.AwaitParked("d", 1);
  npu.Get("InterruptLaunch", "device: 'd' launch: 1 reason: 'interrupted by SIGINT'");
  const v1::Finding finding = npu.Get<v1::Report>("AwaitReport", "device: 'd'").findings(0);
  EXPECT_EQ(finding.kind(), "timeout");
  EXPECT_THAT(finding.message(), AllOf(StartsWith("interrupted by SIGINT"), HasSubstr("aiv0")));
}

TEST(Service, AnIdleDeviceExpires) {
  Caller npu({.idle_expiry = 1ms});
  npu.Get("CreateDevice", "device: 'd'");
  Until([&] { return npu.Devices().size() == 1; });
  EXPECT_THAT(npu.Devices(), ElementsAre("default"));
}

TEST(Service, ShutdownAnswersParkedCallsAndRefusesNewOnes) {
  Caller npu;
  const TestCallPtr wait = npu.Start("WaitFlag", kFlag);
  npu.AwaitParked("default", 1);
  npu.service().Shutdown();
  EXPECT_TRUE(wait->answered());
  EXPECT_THAT(wait->Status(), StartsWith("UNAVAILABLE"));
  EXPECT_THAT(npu.Status("CreateDevice"), StartsWith("UNAVAILABLE"));
}

}  // namespace
}  // namespace vnpu::service
