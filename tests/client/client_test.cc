// The C++ client library against a real server, and through a proxy that cuts its connections.
#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <functional>
#include <future>
#include <latch>
#include <optional>
#include <random>
#include <set>
#include <thread>

#include "client/lib/inspect.h"
#include "client/lib/transport.h"
#include "server/grpc/server.h"
#include "tests/client/cutting_proxy.h"
#include "vnpu/embed.h"
#include "vnpu/v1/npu.pb.h"

namespace vnpu {
namespace {

using namespace std::chrono_literals;

constexpr Duration kPatience = 120s;  // Only a hang takes this long.
constexpr DataType kInt = DataType::kInt32;

Tensor Ub(int64_t address, int64_t size) { return LocalTensor(Memory::UB, address, kInt, size); }

void Until(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  while (!condition()) {
    ASSERT_LT(std::chrono::steady_clock::now(), deadline);
    std::this_thread::sleep_for(2ms);
  }
}

// Runs embedded, or over TCP.
class ClientTest : public testing::TestWithParam<bool> {
 protected:
  Connection Connect() {
    if (GetParam()) return Embed();
    server_.emplace(ServerOptions{.listen = "127.0.0.1:0"});
    return Connection({.server = server_->address(), .lease = kPatience});
  }

  std::optional<Server> server_;
  Connection connection_ = Connect();
  Device device_ = connection_.Join();
};

INSTANTIATE_TEST_SUITE_P(, ClientTest, testing::Bool(),
                         [](const auto& info) { return info.param ? "Embedded" : "Tcp"; });

TEST_P(ClientTest, PassesDataWithBlockingAndPostedCalls) {
  constexpr int kSize = 1 << 19;  // More than one message of the host's.
  const Tensor gm = device_.Allocate(kInt, kSize);
  for (const Wait wait : {Wait(), kPosted}) {
    device_.FillWith(gm, 2);
    const Report report = device_.StartLaunch({.blocks = 2}).Run([&](Core& core) {
      const Tensor tail = gm.Slice(kSize - 8, kSize);
      if (core.role().core == 1) core.IBWait({}, 0, 0, wait);
      core.DataCopy(Ub(0, 8), tail);
      core.SetFlag(Event::MTE2_V, 0, wait);
      core.WaitFlag(Event::MTE2_V, 0, wait);
      core.Muls(Ub(0, 8), Ub(0, 8), 3);
      core.PipeBarrier(Pipe::ALL);
      core.DataCopy(tail, Ub(0, 8));
      if (core.role().core == 0) core.IBSet({}, 0, 0, wait);
    });
    EXPECT_EQ(report.Text(), "");
    std::vector<double> wanted(kSize - 8, 2);
    wanted.resize(kSize, 18);
    EXPECT_TRUE(device_.ReadValues(gm) == wanted);
  }
}

TEST_P(ClientTest, ErrorsAreTypedAndChangeNothing) {
  EXPECT_THROW(connection_.OpenDevice("none"), NotFound);
  EXPECT_THROW(device_.CurrentLaunch(), FailedPrecondition);
  EXPECT_THROW(device_.Allocate(kInt, int64_t{1} << 50), ResourceExhausted);
  EXPECT_THROW(connection_.OpenDevice(std::string(20'000, 'x')), ResourceExhausted);
  EXPECT_THROW(device_.StartLaunch({.allow = {"typo\xff"}}), InvalidArgument);
  const Launch launch = device_.StartLaunch({.blocks = 2});
  Core core = launch.Attach({0});
  EXPECT_THROW(launch.Attach({0}), AlreadyExists);
  EXPECT_THROW(launch.Attach({2}), InvalidArgument);
  EXPECT_THROW(core.SetFlag(Event::MTE2_V, 8), InvalidArgument);
  EXPECT_THROW(core.IBWait({}, 0, 0, -1s), InvalidArgument);
  EXPECT_THROW(core.Add(Ub(0, 8), Ub(0, 8), Ub(0, 16)), InvalidArgument);
  EXPECT_THROW(core.IBWait({}, 0, 0, 0s), TimedOut);
  EXPECT_THROW(core.IBWait({}, 0, 0, 5ms), TimedOut);
  launch.Attach({1}).IBSet({}, 0, 0, std::chrono::hours::max());
  core.IBWait({}, 0, 0, 0s);
  core.Finish();
  EXPECT_THROW(core.PipeBarrier(Pipe::V), FailedPrecondition);
  EXPECT_EQ(launch.AwaitReport().Text(), "");
}

TEST_P(ClientTest, TheHostStaysInsideItsTensor) {
  const Tensor gm = device_.Allocate(kInt, 8);
  std::array<std::byte, 8> bytes = {};
  EXPECT_THROW(device_.Write(gm[0], bytes), InvalidArgument);
  EXPECT_THROW(device_.Read(gm[0], bytes), InvalidArgument);
  EXPECT_THROW(device_.Peek(gm[0], bytes), InvalidArgument);
  EXPECT_THROW(device_.Free(gm.Slice(0, 7)), InvalidArgument);
  EXPECT_THROW(device_.Free(gm.Slice(1, 9)), InvalidArgument);
  device_.Write(gm.Slice(0, 2), bytes);
  device_.Read(gm, bytes);
  device_.Free(gm);
  device_.Allocate(DataType::kUint8, 7, "odd");
  device_.Free(device_.FindAllocation("odd", kInt));
}

TEST(Connection, JoinsAsTheEnvironmentSays) {
  setenv("VNPU_DEVICE", "chosen", 1);
  EXPECT_EQ(Embed().Join().name(), "chosen");
  EXPECT_NE(Embed().Join({}).name(), "chosen");
  unsetenv("VNPU_DEVICE");
}

TEST_P(ClientTest, ADeadlockAbortsTheCallAndNamesItsLine) {
  const Launch launch = device_.StartLaunch({});
  Core core = launch.Attach({0});
  const int line = __LINE__ + 1;
  EXPECT_THROW(core.WaitFlag(Event::V_S, 3), Aborted);
  EXPECT_THROW(core.SetFlag(Event::V_S, 3), Aborted);
  const Report report = launch.AwaitReport();
  ASSERT_TRUE(report.Has("deadlock"));
  const Finding::Site site = report.findings().at(0).sites.at(0);
  EXPECT_EQ(site.file, __FILE__);
  EXPECT_EQ(site.line, line);
}

TEST_P(ClientTest, AClientThatOnlyPostsLearnsThatTheLaunchHasStopped) {
  const Report report = device_.StartLaunch({}).Run([](Core& core) {
    core.SetFlag(Event::MTE2_V, 8, kPosted);
    while (true) core.PipeBarrier(Pipe::V);
  });
  EXPECT_TRUE(report.Has("illegal-instruction"));
}

TEST_P(ClientTest, ABodysExceptionReleasesTheOthersAndReachesTheCaller) {
  const auto body = [](Core& core) {
    if (core.role().core == 0) throw std::out_of_range("mine");
    core.IBWait({}, 0, 0, kPatience);
  };
  EXPECT_THROW(device_.StartLaunch({.blocks = 3}).Run(body), std::out_of_range);
}

TEST_P(ClientTest, APostedSetGoesOutWhileItsThreadJoinsAnother) {
  const Launch launch = device_.StartLaunch({.blocks = 2});
  Core setter = launch.Attach({0});
  Core waiter = launch.Attach({1});
  for (int round = 0; round < 20; ++round) {
    auto wait = std::async(std::launch::async, [&] { waiter.IBWait({}, 0, 0, kPatience); });
    setter.IBSet({}, 0, 0, kPosted);
    wait.get();
  }
  EXPECT_EQ(launch.End().Text(), "");
}

TEST_P(ClientTest, ClientsThatWaitForEachOtherOutsideTheDeviceAllGetAThread) {
  constexpr int kBlocks = 40;
  std::latch all_here(kBlocks);
  const auto body = [&](Core& /*core*/) { all_here.arrive_and_wait(); };
  EXPECT_EQ(device_.StartLaunch({.blocks = kBlocks}).Run(body).Text(), "");
}

TEST_P(ClientTest, ALaunchsThreadsEndWithIt) {
  const auto held = std::make_shared<int>();
  device_.StartLaunch({.blocks = 8}).Run([&](Core& /*core*/) {
    thread_local std::shared_ptr<int> holder;
    holder = held;
  });
  EXPECT_EQ(held.use_count(), 1);
}

TEST_P(ClientTest, ABodyMayRunALaunchOfItsOwn) {
  std::atomic<int> inner_clients = 0;
  device_.StartLaunch({.blocks = 3}).Run([&](Core& /*core*/) {
    connection_.Join().StartLaunch({.blocks = 4}).Run([&](Core& /*core*/) { ++inner_clients; });
  });
  EXPECT_EQ(inner_clients, 12);
}

TEST_P(ClientTest, BlocksRunInWaves) {
  const Tensor total = device_.Allocate(kInt, 8);
  const Report report = device_.StartLaunch({.blocks = 120}).Run([&](Core& core) {
    core.Duplicate(Ub(0, 8), core.role().core);
    core.PipeBarrier(Pipe::ALL);
    core.DataCopy(total, Ub(0, 8), Atomic::kAdd);
  });
  EXPECT_EQ(report.Text(), "");
  EXPECT_EQ(device_.ReadValues(total).at(0), 119 * 120 / 2);
}

// Writes through each pipe and reads as a scalar at random, synchronising only as much as it must.
void ReadsSeeEveryWrite(Core& core, const Tensor& gm, bool autosync, uint32_t seed) {
  constexpr int kRows = 6;
  const Tensor ub = Ub(0, 8 * kRows);
  std::mt19937 random(seed);
  std::vector<int> wanted(8 * kRows);
  std::vector<Event> owed(kRows);  // What S must wait for before it touches the row.
  for (int step = 1; step <= 1500; ++step) {
    const int row = static_cast<int>(random() % kRows);
    const int index = 8 * row + static_cast<int>(random() % 8);
    const auto action = random() % 8;
    if (owed[row] != Event() && (!autosync || action < 2)) {
      core.SetFlag(owed[row], 0, kPosted);
      core.WaitFlag(std::exchange(owed[row], Event()), 0, kPosted);
    }
    if (action < 2) {
      const Event start = action == 0 ? Event::S_V : Event::S_MTE2;
      core.SetFlag(start, 0, kPosted);
      core.WaitFlag(start, 0, kPosted);
      const Tensor whole_row = ub.Slice(8 * row, 8 * row + 8);
      action == 0 ? core.Duplicate(whole_row, step) : core.DataCopy(whole_row, gm);
      std::fill_n(&wanted[8 * row], 8, action == 0 ? step : -1);
      owed[row] = action == 0 ? Event::V_S : Event::MTE2_S;
    } else if (action == 2) {
      core.SetValue(ub[index], wanted[index] = step);
    } else {
      ASSERT_EQ(core.GetValue(ub[index]).ToDouble(), wanted[index]) << "step " << step;
    }
  }
}

TEST_P(ClientTest, ScalarReadsNeverMissTheCoresOwnWrites) {
  const Tensor gm = device_.Allocate(kInt, 8);
  device_.FillWith(gm, -1);
  for (const bool autosync : {false, true}) {
    // The lazy schedule keeps writes unfinished while their neighbours are read.
    for (const char* schedule : {"eager", "lazy"}) {
      const Launch launch = device_.StartLaunch({.autosync = autosync, .schedule = schedule});
      const auto body = [&](Core& core) { ReadsSeeEveryWrite(core, gm, autosync, 1); };
      EXPECT_EQ(launch.Run(body).Text(), "");
    }
  }
}

TEST_P(ClientTest, ScalarReadsSeeAnotherCoresWritesAfterAWaitAndInAPoll) {
  const Tensor data = device_.Allocate(kInt, 16);
  const Tensor ready = device_.Allocate(kInt, 16);
  const Report report = device_.StartLaunch({.blocks = 2}).Run([&](Core& core) {
    const bool writes = core.role().core == 0;
    for (int round = 1; round <= 20; ++round) {
      if (writes) core.SetValue(data[1], round);
      if (writes) core.DataCacheCleanAndInvalid(data);
      core.SyncAll(kPosted);
      if (!writes) {
        EXPECT_EQ(core.GetValue(data[0]).ToDouble(), 0);
        EXPECT_EQ(core.GetValue(data[1]).ToDouble(), round);
        core.DataCacheCleanAndInvalid(data);
      }
      core.SyncAll(kPosted);
    }
    if (writes) return core.WriteGmByPassDCache(ready, 1);
    while (core.GetValue(ready).ToDouble() == 0) core.DataCacheCleanAndInvalid(ready);
    core.DataCacheCleanAndInvalid(ready);
  });
  EXPECT_EQ(report.Text(), "");
}

class BrokenLinkTest : public testing::Test {
 protected:
  static constexpr int kHandoffs = 100'000;
  static constexpr int kCuts = 1'000;

  Connection Connect(Duration lease = kPatience) {
    return Connection({.server = proxy_.address(), .connect_timeout = kPatience, .lease = lease});
  }

  // The last handoffs have none, so that all are made before the end.
  static std::set<int> HandoffsWithACut() {
    std::mt19937 random(1);
    std::set<int> handoffs;
    while (handoffs.size() < kCuts)
      handoffs.insert(static_cast<int>(random() % (kHandoffs - 2000)));
    return handoffs;
  }

  Server server_{{.listen = "127.0.0.1:0"}};
  CuttingProxy proxy_{server_.address(), 1};
  const std::set<int> cut_at_ = HandoffsWithACut();
};

TEST_F(BrokenLinkTest, PostedHandoffsHappenOnceThroughAThousandCuts) {
  constexpr int kBlocksEvery = 50;  // Or a few batches would hold all of it.
  Device device = Connect().Join();
  const Tensor mailbox = device.Allocate(kInt, 8);
  const Tensor log = device.Allocate(kInt, kHandoffs);
  const Report report = device.StartLaunch({.blocks = 2}).Run([&](Core& core) {
    for (int i = 0; i < kHandoffs; ++i) {
      if (i % 2 == core.role().core) {
        if (cut_at_.contains(i)) proxy_.OrderCut();
        core.Duplicate(Ub(0, 8), i + 1);
        core.PipeBarrier(Pipe::ALL);
        core.DataCopy(mailbox, Ub(0, 8));
        core.IBSet({}, i % 2, 0, kPosted);
      } else {
        core.IBWait({}, i % 2, 0, i % kBlocksEvery < 2 ? Wait(kPatience) : kPosted);
        core.DataCopy(Ub(32, 8), mailbox);
        core.PipeBarrier(Pipe::ALL);
        core.DataCopy(log[i], Ub(32, 1), Atomic::kAdd);
      }
    }
  });
  EXPECT_EQ(report.Text(), "");
  EXPECT_EQ(proxy_.cuts(), kCuts);
  const std::vector<double> received = device.ReadValues(log);
  for (int i = 0; i < kHandoffs; ++i) ASSERT_EQ(received[i], i + 1);
}

// One core makes the library's blocking calls, and the other numbered unary calls. Each wait takes
// the one signal that is out: a lost one leaves it nothing, and a doubled one blocks the next Set.
TEST_F(BrokenLinkTest, BlockingHandoffsHappenOnceThroughAThousandCuts) {
  const Connection connection = Connect();
  Device device = connection.Join();
  const Launch launch = device.StartLaunch({.blocks = 2});
  Core core = launch.Attach({0});
  v1::AttachRequest attach;
  attach.set_device(device.name());
  attach.set_core(1);
  SetDuration(*attach.mutable_lease(), kPatience);
  v1::SlotRequest request;
  request.set_client(connection.transport().Call<v1::AttachResponse>("Attach", attach).client());
  const auto unary = [&](const char* method) {
    request.set_sequence(request.sequence() + 1);
    connection.transport().Call<v1::Done>(method, request);
  };

  for (int i = 0; i < kHandoffs; ++i) {
    if (cut_at_.contains(i)) proxy_.OrderCut();
    request.set_block_idx(i % 2);
    i % 2 == 0 ? core.IBSet({}, 0, 0, 0s) : unary("IBSet");
    i % 2 == 0 ? unary("IBWait") : core.IBWait({}, 1, 0, 0s);
  }
  EXPECT_THROW(core.IBWait({}, 0, 0, 0s), TimedOut);
  EXPECT_THROW(core.IBWait({}, 1, 0, 0s), TimedOut);
  EXPECT_EQ(launch.End().Text(), "");
  EXPECT_EQ(proxy_.cuts(), kCuts);
}

TEST_F(BrokenLinkTest, AParkedCallAndAPostedSetOutliveAnOutage) {
  const Connection direct({.server = server_.address()});
  Device device = Connect().Join();
  const Launch launch = device.StartLaunch({.blocks = 2});
  Core setter = launch.Attach({0});
  Core waiter = launch.Attach({1});
  auto wait = std::async(std::launch::async, [&] { waiter.IBWait({}, 0, 0, kPatience); });
  Until([&] { return GetState(direct, device.name()).parked_calls() == 1; });
  proxy_.SetDown(true);
  setter.IBSet({}, 0, 0, kPosted);
  Until([&] { return proxy_.refusals() > 3; });
  proxy_.SetDown(false);
  wait.get();
  EXPECT_EQ(launch.End().Text(), "");
}

TEST_F(BrokenLinkTest, HostOperationsHappenOnceInARunAndOutsideOne) {
  constexpr int kRounds = 50;
  const Connection connection = Connect();
  Device in_run = connection.Join();
  Device outside = connection.OpenDevice("default");
  for (Device* device : {&in_run, &outside}) {
    for (int round = 1; round <= kRounds; ++round) {
      proxy_.OrderCut();
      const Tensor gm = device->Allocate(kInt, 1, "x");
      ASSERT_EQ(gm.allocation, round);
      device->Free(gm);
    }
  }
  EXPECT_GE(proxy_.cuts(), kRounds);
}

TEST_F(BrokenLinkTest, BothSidesGiveUpAfterTheLease) {
  const Connection direct({.server = server_.address(), .lease = kPatience});
  Device owner = direct.Join();
  const Launch launch = owner.StartLaunch({.blocks = 2});
  Device remote = Connect(1s).OpenDevice(owner.name());
  Core core = remote.CurrentLaunch().Attach({1});
  proxy_.SetDown(true);
  EXPECT_THROW(core.IBSet({}, 0, 0), Unavailable);
  EXPECT_THROW(remote.Allocate(kInt, 1), Unavailable);
  EXPECT_TRUE(launch.AwaitReport().Has("peer-lost"));
}

}  // namespace
}  // namespace vnpu
