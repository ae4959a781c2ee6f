#include "client/ascendc/kernel/matmul/session.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "client/ascendc/kernel/kernel_core.h"
#include "client/ascendc/kernel/matmul/engine.h"
#include "client/ascendc/kernel/matmul/hooks.h"
#include "client/ascendc/kernel/post_arguments.h"
#include "client/ascendc/support/address_space.h"
#include "vnpu/ascendc/system.h"

namespace vnpu::ascendc::matmul {
namespace {

Operand SystemWorkspace(const void* address, Line line) {
  if (address == nullptr) {
    Fault(FindingKind::kBadArgument,
          "REGIST_MATMUL_OBJ: there is no system workspace; mark the kernel's parameter with "
          "__kfc_workspace__, or call SetSysWorkspace",
          line);
  }
  const Operand workspace = GlobalOperand(address, DataType::kUint8, line);
  const AddressSpace& space = AddressSpace::Get();
  const int64_t bytes = space.Near(*space.PositionOf(address))->bytes.size - workspace.offset;
  if (bytes < Channel::kWorkspaceBytes) {
    Fault(FindingKind::kOutOfBounds,
          fmt::format("REGIST_MATMUL_OBJ: the system workspace has {} bytes, but Matmul needs the "
                      "{} of GetLibApiWorkSpaceSize",
                      bytes, Channel::kWorkspaceBytes),
          line);
  }
  return workspace;
}

bool HasTermThatReads(const Session& session, const Operand& staged) {
  const auto is_it = [&](const Operand& operand) {
    return operand.allocation == staged.allocation && operand.offset == staged.offset;
  };
  const auto reads_it = [&](const Multiply& term) {
    const Product& of = term.product;
    return is_it(of.a.data) || is_it(of.b.data) || is_it(of.bias) || is_it(of.scales);
  };
  return std::ranges::any_of(session.progress, [&](const auto& entry) {
    return !entry.second.taken && std::ranges::any_of(entry.second.terms, reads_it);
  });
}

}  // namespace

Session& CurrentSession() { return KernelCore::Current().State<Session>(); }

Operand Session::Stage(const void* owner, int64_t bytes, Line line) {
  const Operand area = channel->StagingArea();
  for (auto& [offset, part] : staged) {
    if (part.owner == owner) part.owner = nullptr;
  }
  std::erase_if(staged, [&](const auto& entry) {
    return entry.second.owner == nullptr && !HasTermThatReads(*this, Advanced(area, entry.first));
  });
  bytes = RoundUp(bytes, kBlock);
  int64_t start = 0;
  for (const auto& [offset, part] : staged) {
    if (offset - start >= bytes) break;
    start = offset + part.bytes;
  }
  Operand room = Advanced(area, start);
  if (room.offset + bytes > room.limit) {
    Fault(FindingKind::kOutOfBounds,
          "Matmul: the operands in UB need more of the system workspace than this core has", line);
  }
  room.limit = room.offset + bytes;
  staged[start] = {owner, bytes};
  channel->Await(channel->last_sent(), line);  // An earlier request may still use the room.
  return room;
}

Operand InSharedL1(Operand operand, Line line) {
  const int64_t l1 = KernelCore::Current().chip().BytesOf(Memory::L1, CoreKind::kAic);
  const int64_t share = (l1 - kOwnL1Bytes) / AscendC::GetSubBlockNum();
  if (operand.limit > share) {
    NotImplemented(fmt::format("more than {} bytes of TSCM for each vector core", share), line);
  }
  operand.offset += AscendC::GetSubBlockIdx() * share;
  if (operand.limit != 0) operand.limit += AscendC::GetSubBlockIdx() * share;
  return operand;
}

void CheckFlagIsFree(int id, Line line) {
  const int objects = CurrentSession().objects;
  if (id < 0 || id >= 2 * objects) return;
  Fault(FindingKind::kBadArgument,
        fmt::format(
            "cross-core id {} is occupied by Matmul, which takes ids 0 to {}: two for each object",
            id, 2 * objects - 1),
        line);
}

bool HandOverCopy(const Instruction& copy, Line line) {
  if (copy.operands[0].memory != Memory::L1 || copy.operands[1].memory != Memory::GM) return false;
  if (!KernelCore::Current().is_vector() || !CurrentSession().channel) return false;
  Instruction moved = copy;
  moved.operands[0] = InSharedL1(copy.operands[0], line);
  CurrentSession().channel->Send({moved}, line);
  return true;
}

Registration& Registration::Add(Object& object) {
  if (count_ == kMaxObjects) {
    Fault(FindingKind::kBadArgument,
          fmt::format("REGIST_MATMUL_OBJ takes at most {} objects", kMaxObjects), line_);
  }
  objects_[count_++] = &object;
  return *this;
}

bool Registration::Start(const void* workspace) {
  const KernelCore& core = KernelCore::Current();
  const KernelType type = core.launch().cores.type;
  if (!core.chip().split())
    NotImplemented(fmt::format("Matmul on chip {}", core.chip().name), line_);
  if (type == KernelType::kAic) return false;
  if (type == KernelType::kAiv) {
    Fault(FindingKind::kIllegalInstruction,
          "Matmul needs a cube core, but the kernel was launched on vector cores alone; make its "
          "task type KERNEL_TYPE_MIX_AIC_1_2, or if it has none, declare it __mix__(1, 2)",
          line_);
  }
  Session& session = CurrentSession();
  session.objects = count_;
  Callbacks callbacks[kMaxObjects];
  for (int i = 0; i < count_; ++i) {
    objects_[i]->number = i;
    callbacks[i] = objects_[i]->traits().callbacks;
  }
  if (objects_[0]->traits().constants.cfg.enableMixDualMaster) return false;

  const Channel channel(SystemWorkspace(workspace, line_));
  if (core.is_cube()) {
    channel.Serve(std::span(callbacks, count_), line_);
    session = {};
    return true;
  }
  session.channel.emplace(channel).Connect(line_);
  connected_ = true;
  return false;
}

Registration::~Registration() {
  if (!connected_) return;
  Session& session = CurrentSession();
  session.channel->Send({.turn = Request::Turn::kLast}, line_);
  session = {};
}

}  // namespace vnpu::ascendc::matmul
