// Values, findings and recordings do not depend on how many threads compute, nor on when they do.
#include <gtest/gtest.h>

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "common/isa/codec.h"
#include "common/isa/names.h"
#include "server/compute/pool.h"
#include "server/device/launch.h"
#include "server/record/recording_device.h"
#include "tests/unit/model/generator.h"
#include "vnpu/detail/vector_op.h"
#include "vnpu/v1/recording.pb.h"

namespace vnpu::test {
namespace {

using compute::Pool;
using PoolPtr = std::shared_ptr<Pool>;

// Cores that pass data around through GM, by every kind of access. Each mostly writes its own part.
class DataFlow {
 public:
  explicit DataFlow(uint32_t seed) : dice_(seed) {}

  Program Generate() {
    Program program{.blocks = blocks_, .autosync = dice_.Percent(50)};
    if (dice_.Percent(10)) program.resident_blocks = 1;
    const int phases = program.resident_blocks == 1 ? 1 : 1 + dice_.Below(3);
    const Instruction meeting = dice_.Percent(50) ? SyncAll() : SoftSyncAll(kWorkspaceBytes - 512);
    for (core_ = 0; core_ < program.blocks; ++core_) {
      std::vector<Instruction>& code = program.clients.emplace_back(ClientCode{core_}).code;
      for (int phase = 0; phase < phases; ++phase) {
        if (phase > 0) code.push_back(meeting);
        for (int steps = dice_.Below(25); steps > 0; --steps) AddStep(code);
      }
    }
    program.NumberLines();
    return program;
  }

 private:
  static constexpr int kMostCores = 4;
  static constexpr int kPartBytes = 1024;

  Operand InUb() { return Local(32 * dice_.Below(16)); }
  Operand InPartOf(int core) { return Gm(core * kPartBytes + 32 * dice_.Below(8), kWorkspace); }
  Operand Anywhere() { return InPartOf(dice_.Below(kMostCores)); }
  Operand MostlyOwn() { return dice_.Percent(90) ? InPartOf(core_) : Anywhere(); }

  Instruction Move(Operand to, Operand from, Atomic atomic = Atomic::kNone) {
    Instruction copy = Copy(to, from, dice_.OneOf<int>({32, 160, 256}), atomic);
    if (!dice_.Percent(25)) return copy;
    copy.repeat = 2;
    copy.operands[0].stride = copy.operands[1].stride = copy.count + 64;
    return copy;
  }

  Instruction Vector(VectorOp op, Operand to, Operand a, Operand b, int count) {
    Instruction vector = Abs(to, a, count);
    vector.op = static_cast<uint8_t>(op);
    vector.operands[2] = b;
    return vector;
  }

  // Its offsets come from another instruction, which may have yet to run when auto-sync looks.
  void AddGather(std::vector<Instruction>& code) {
    Operand offsets = Local(1536);
    offsets.type = DataType::kUint32;
    const int offset = 4 * dice_.Below(128);
    code.push_back(Scalar(AccessOp::kWrite, Local(offset), offset));
    code.push_back(Vector(VectorOp::kDuplicate, offsets, {}, {}, 8));
    code.back().scalar = offset;
    code.push_back(Vector(VectorOp::kGather, Local(1024), Local(0), offsets, 8));
  }

  // Copies clear the slot, and read it between the two calls.
  void AddExchange(std::vector<Instruction>& code) {
    const int id = core_ * kPartBytes / 32 / blocks_ + 1;
    const Operand slot = Gm(32 * blocks_ * id, kWorkspace);
    code.push_back(Copy(slot, Local(kLocalBytes), 160));
    code.push_back(IBSet(0, id));
    code.push_back(Copy(InUb(), slot, 160));
    code.push_back(Vector(VectorOp::kAdd, InUb(), InUb(), InUb(), 32));
    code.push_back(IBWait(0, id));
    code.back().operands[1] = InUb();
  }

  void AddStep(std::vector<Instruction>& code) {
    const int kind = dice_.Below(100);
    if (kind < 25) {
      code.push_back(Move(InUb(), Anywhere()));
    } else if (kind < 45) {
      code.push_back(Move(MostlyOwn(), InUb()));
    } else if (kind < 55) {
      // Unlike sums of integers, these show the order in which they were made.
      Operand sums = Anywhere();
      sums.type = DataType::kFloat;
      code.push_back(Move(sums, InUb(), Atomic::kAdd));
    } else if (kind < 72) {
      code.push_back(Vector(VectorOp::kAdd, InUb(), InUb(), InUb(), 32));
    } else if (kind < 76) {
      AddGather(code);
    } else if (kind < 86) {
      code.push_back(Scalar(AccessOp::kRead, dice_.Percent(50) ? InUb() : Anywhere()));
      code.back().count = 512;  // The window that it reads ahead.
    } else if (kind < 94) {
      code.push_back(Scalar(AccessOp::kWrite, dice_.Percent(50) ? InUb() : MostlyOwn(), kind));
    } else if (kind < 97) {
      code.push_back(Access(Pipe::MTE3, AccessOp::kWrite, MostlyOwn(), 256));
    } else {
      AddExchange(code);
    }
    if (dice_.Percent(85)) code.push_back(Barrier(Pipe::ALL));
  }

  Dice dice_;
  const int blocks_ = 1 + dice_.Below(kMostCores);
  int core_ = 0;
};

// Plays a program with inputs that the seed shuffles, and notes all that can be seen of it.
class Witness {
 public:
  Witness(const Program& program, uint32_t seed, PoolPtr pool)
      : program_(program), dice_(seed), limits_{.pool = std::move(pool)} {
    Start(seed);
    std::vector<size_t> sent(program.clients.size());
    for (int turn = 0; turn < 2000 && !device_.launch()->over(); ++turn) {
      const int client = dice_.Below(sent.size());
      if (started_[client] && sent[client] <= program.clients[client].code.size()) {
        Send(client, sent[client]);
      }
      if (dice_.Percent(1)) values += Read(kWorkspace, kWorkspaceBytes);
      if (dice_.Percent(1)) WriteNoise(kWorkspace, 32 * dice_.Below(100), 64);
      Run(1 + dice_.Below(60));
    }
    device_.TimeOut("30 s");
    values += Read(kData, kDataBytes) + Read(kWorkspace, kWorkspaceBytes);
    findings = device_.Report().DebugString();
    recording = device_.Recording()->SerializeAsString();
  }

  std::string values;
  std::string findings;
  std::string recording;

 private:
  v1::DeviceSpec Spec() const {
    v1::DeviceSpec spec;
    spec.set_chip(program_.chip);
    spec.set_cores(program_.resident_blocks);
    spec.set_record(true);
    return spec;
  }

  void Start(uint32_t seed) {
    for (const int size : {kDataBytes, kWorkspaceBytes}) {
      v1::AllocateRequest request;
      request.set_size(size);
      device_.Allocate(request);
    }
    WriteNoise(kData, 0, kDataBytes);
    if (dice_.Percent(70)) WriteNoise(kWorkspace, 0, kWorkspaceBytes / 2);
    v1::LaunchSpec spec;
    spec.set_blocks(program_.blocks);
    spec.set_kernel(std::string(Name(program_.kernel)));
    spec.set_autosync(program_.autosync);
    spec.set_footprint(true);
    spec.set_schedule(dice_.OneOf<const char*>({"", "", "lazy", "random"}));
    if (!spec.schedule().empty()) spec.set_seed(seed);
    spec.mutable_roster()->set_all_cores(true);
    device_.StartLaunch(spec);
    const Topology topology = program_.topology();
    for (const ClientCode& client : program_.clients) {
      const Role role{topology.IndexOf(client.core), Pipe::kNone, topology.KindOf(client.core)};
      ids_.push_back(device_.Attach(role, "host", ++last_ticket_));
    }
    Run(1);
  }

  void WriteNoise(uint32_t allocation, int offset, int bytes) {
    std::vector<float> noise(bytes / sizeof(float));
    for (float& value : noise) value = static_cast<float>(dice_.Below(1000)) / 7;
    v1::WriteMemoryRequest request;
    request.set_allocation(allocation);
    request.set_offset(offset);
    device_.Write(request, std::as_bytes(std::span(noise)));
  }

  std::string Read(uint32_t allocation, int size) const {
    const auto bytes = device_.Read(allocation, 0, size);
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
  }

  // A batch ends at a scalar read, whose value it awaits. Once all is sent, `sent` is past the end.
  void Send(int client, size_t& sent) {
    const std::vector<Instruction>& code = program_.clients[client].code;
    device::Batch batch{.sites_are_its_own = true, .finish = sent == code.size()};
    Encoder encoder;
    for (int left = dice_.Below(20); left >= 0 && sent < code.size(); --left) {
      const Instruction& next = code[sent++];
      batch.sites.push_back({.file = "test.npu", .line = next.site});
      encoder.Add(next, batch.sites.size());
      if (!next.Is(Kind::kScalar, AccessOp::kRead)) continue;
      batch.call = {.ticket = ++last_ticket_, .for_value = true};
      break;
    }
    sent += batch.finish ? 1 : 0;
    batch.packed = encoder.Take();
    try {
      device_.Submit(ids_[client], std::move(batch));
    } catch (const Aborted&) {
      started_[client] = false;  // It is stuck.
    }
  }

  void Run(int budget) {
    device_.Run(budget);
    for (const device::Reply& reply : std::exchange(device_.outbox().replies, {})) {
      if (reply.ticket <= started_.size()) started_[reply.ticket - 1] = true;
      values += std::to_string(reply.value) + reply.window + reply.message;
    }
  }

  const Program& program_;
  Dice dice_;
  Limits limits_;
  std::atomic<int64_t> gm_bytes_ = 0;
  std::atomic<int64_t> recording_bytes_ = 0;
  record::RecordingDevice device_{Spec(), limits_, gm_bytes_, recording_bytes_, nullptr};
  std::vector<device::ClientId> ids_;
  std::vector<bool> started_ = std::vector<bool>(program_.clients.size());
  device::Ticket last_ticket_ = 0;
};

// Returns how many of the programs ran to their end.
template <typename Generate>
int ExpectTheSameOnEachPool(uint32_t programs, Generate generate) {
  const PoolPtr pools[] = {
      // With no thread, every job waits until it is awaited, so a missing wait always shows.
      std::make_shared<Pool>(0, Pool::Grain{.job = 0}),
      std::make_shared<Pool>(3, Pool::Grain{.job = 0, .batch = 1}),
      std::make_shared<Pool>(1, Pool::Grain{.job = 200, .batch = 3000, .backlog = 6000})};
  int finished = 0;
  for (uint32_t seed = 0; seed < programs && !testing::Test::HasFailure(); ++seed) {
    const Program program = generate(seed);
    const Witness alone(program, seed, nullptr);
    finished += alone.findings.find("stopped: true") == std::string::npos ? 1 : 0;
    for (const PoolPtr& pool : pools) {
      const Witness helped(program, seed, pool);
      EXPECT_TRUE(helped.values == alone.values) << "seed " << seed << "\n" << program.ToString();
      EXPECT_EQ(helped.findings, alone.findings) << "seed " << seed;
      EXPECT_TRUE(helped.recording == alone.recording) << "seed " << seed;
    }
  }
  return finished;
}

TEST(Threads, ChangeNothingInRandomFlowsOfData) {
  EXPECT_GT(ExpectTheSameOnEachPool(500, [](uint32_t seed) { return DataFlow(seed).Generate(); }),
            200);
}

TEST(Threads, ChangeNothingInRandomSynchronisation) {
  EXPECT_GT(ExpectTheSameOnEachPool(300, [](uint32_t seed) { return RandomProgram(seed, false); }),
            150);
}

TEST(LocalMemory, IsClearAgainForTheNextLaunch) {
  Program writes{.clients = {{.code = {Scalar(AccessOp::kWrite, Local(64), 7)}}}};
  Program reads{.clients = {{.code = {Copy(Gm(0), Local(0), kDataBytes)}}}};
  const std::string first = Witness(reads, 0, nullptr).values;
  const Witness between(writes, 0, nullptr);
  EXPECT_TRUE(Witness(reads, 0, nullptr).values == first);
}

}  // namespace
}  // namespace vnpu::test
