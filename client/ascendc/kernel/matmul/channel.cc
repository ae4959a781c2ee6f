#include "client/ascendc/kernel/matmul/channel.h"

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <type_traits>

#include "client/ascendc/kernel/events.h"
#include "client/ascendc/kernel/gm_mirror.h"
#include "client/ascendc/kernel/kernel_core.h"
#include "client/ascendc/kernel/matmul/engine.h"
#include "client/ascendc/kernel/post_arguments.h"
#include "vnpu/ascendc/system.h"

namespace vnpu::ascendc::matmul {
namespace {

// Some of the vendor's own samples keep results at the start of the workspace.
constexpr int64_t kUnusedBytes = 4 << 20;

// Each vector core's part starts with a page of slots, of which the first core's are used. Its
// mailboxes follow, and the rest is its staging area.
constexpr int64_t kPage = 1024;
constexpr int64_t kMailboxes = 16;

// The slots. The last two are the first of one for each vector core.
constexpr int kAllSent = 0;
constexpr int kSent = 1;
constexpr int kDone = 3;
constexpr int kSlots = 5;

// The cube core raises this cross-core flag once it has cleared the slots.
constexpr int kReadyFlag = 0;

void PostReadyFlag(CounterOp op, Line line) {
  Instruction flag = Instruction::Of(Kind::kCounter, op);
  flag.mode = op == CounterOp::kSet ? 2 : kAnyMode;
  flag.pipe = op == CounterOp::kSet ? Pipe::FIX : Pipe::S;
  flag.id = kReadyFlag;
  Post(flag, line.ByLibrary());
}

// Returns once the device has run the waits that this core has issued.
void CatchUp(Line line) {
  Instruction nothing = Instruction::Of(Kind::kAccess, AccessOp::kRead);
  nothing.pipe = Pipe::S;
  Evaluate(nothing, line.ByLibrary());
}

template <typename T>
T Peek(const Operand& at) {
  T value;
  const Tensor bytes{
      .memory = Memory::GM, .allocation = at.allocation, .offset = at.offset, .size = sizeof(T)};
  KernelCore& core = KernelCore::Current();
  core.OrStop([&] {
    core.launch().mirror->device().Peek(bytes, std::as_writable_bytes(std::span(&value, 1)));
  });
  return value;
}

// A Line's file must outlive the launch.
const char* Interned(std::string_view file) {
  static std::mutex mutex;
  static std::set<std::string, std::less<>> files;
  const std::scoped_lock lock(mutex);
  return files.emplace(file).first->c_str();
}

}  // namespace

struct Channel::Message {
  Line line() const { return {{}, Interned({file, strnlen(file, sizeof(file))}), line_number}; }

  Request request;
  uint32_t line_number = 0;
  char file[kPage - sizeof(Request) - sizeof(line_number)] = {};
};

Channel::Channel(const Operand& workspace) {
  const LaunchContext& launch = KernelCore::Current().launch();
  vector_cores_ = launch.cores.type == KernelType::kMix1To2 ? 2 : 1;
  part_bytes_ = (kWorkspaceBytes - kUnusedBytes) / launch.blocks / vector_cores_ / kPage * kPage;
  if (part_bytes_ < (1 + kMailboxes) * kPage) {
    KernelCore::Current().Fault(FindingKind::kBadArgument,
                                "Matmul: the system workspace is too small for so many blocks");
  }
  start_ = Advanced(workspace, kUnusedBytes + block_idx * vector_cores_ * part_bytes_);
}

Operand Channel::Part(int core) const { return Advanced(start_, core * part_bytes_); }

Operand Channel::Mailbox(int core, int64_t request) const {
  return Advanced(Part(core), (1 + request % kMailboxes) * kPage);
}

Operand Channel::StagingArea() const {
  const Operand part = Part(static_cast<int>(AscendC::GetSubBlockIdx()));
  Operand area = Advanced(part, (1 + kMailboxes) * kPage);
  area.limit = part.offset + part_bytes_;
  return area;
}

void Channel::PostSlot(SlotOp op, int slot, int64_t value, Line line) const {
  Instruction instruction = Instruction::Of(Kind::kSlot, op);
  instruction.operands[0] = start_;
  instruction.operands[0].type = DataType::kInt32;
  instruction.flags = kMix;
  instruction.pipe =
      op == SlotOp::kAwaitAtLeast || KernelCore::Current().is_cube() ? Pipe::S : Pipe::MTE3;
  instruction.index = slot;
  instruction.count = 1;
  instruction.scalar = value;
  Post(instruction, line.ByLibrary());
}

void Channel::Connect(Line line) const { PostReadyFlag(CounterOp::kWait, line); }

int64_t Channel::Send(const Request& request, Line line) {
  static_assert(std::is_trivially_copyable_v<Message> && sizeof(Message) == kPage);
  const auto core = static_cast<int>(AscendC::GetSubBlockIdx());
  if (++sent_ > kMailboxes) Await(sent_ - kMailboxes, line);

  Message message{request, line.number};
  std::string_view file = line.file;
  file.remove_prefix(file.size() - std::min(file.size(), sizeof(message.file) - 1));
  file.copy(message.file, file.size());
  const auto* bytes = reinterpret_cast<const char*>(&message);
  Instruction write = Instruction::Of(Kind::kScalar, AccessOp::kWrite);
  write.flags = kUncached;
  for (const char* word = bytes; word <= message.file + file.size(); word += sizeof(write.scalar)) {
    write.operands[0] = Advanced(Mailbox(core, sent_), word - bytes);
    write.operands[0].type = DataType::kUint64;
    std::memcpy(&write.scalar, word, sizeof(write.scalar));
    Post(write, line.ByLibrary());
  }
  // It is announced by MTE3, so it follows the core's copies to GM, and holds nothing up.
  PostHandoff(Event::S_MTE3, line);
  PostSlot(SlotOp::kStore, kSent + core, sent_, line);
  PostSlot(SlotOp::kAdd, kAllSent, 1, line);
  return sent_;
}

void Channel::Await(int64_t request, Line line) const {
  PostSlot(SlotOp::kAwaitAtLeast, kDone + static_cast<int>(AscendC::GetSubBlockIdx()), request,
           line);
}

int64_t Channel::PeekSent(int core) const {
  return Peek<int32_t>(Advanced(start_, (kSent + core) * kBlock));
}

Channel::Message Channel::Receive(int core, int64_t request, Line line) const {
  PostSlot(SlotOp::kAwaitAtLeast, kSent + core, request, line);
  CatchUp(line);
  return Peek<Message>(Mailbox(core, request));
}

void Channel::Serve(std::span<const Callbacks> callbacks, Line line) const {
  using enum Request::Turn;
  for (int slot = 0; slot < kSlots; ++slot) PostSlot(SlotOp::kStore, slot, 0, line);
  PostReadyFlag(CounterOp::kSet, line);

  int64_t taken[2] = {};
  bool present[2] = {true, vector_cores_ == 2};
  const auto take = [&](int core) { return Receive(core, ++taken[core], line); };
  const auto perform = [&](const Message& message) {
    const auto object = static_cast<size_t>(message.request.object);
    if (object >= callbacks.size()) {
      Fault(
          FindingKind::kBadArgument,
          "Matmul: the system workspace was overwritten, or the cores registered different objects",
          line);
    }
    Perform(message.request.work, callbacks[object], message.line());
    PostBarrier(Pipe::ALL, message.line().ByLibrary());
  };
  const auto answer = [&](int core, const Message& message) {
    present[core] = message.request.turn != kLast;
    PostSlot(SlotOp::kStore, kDone + core, taken[core], message.line());
  };

  int core = 0;
  for (bool held = false; present[0] || present[1];) {
    if (!held) {
      PostSlot(SlotOp::kAwaitAtLeast, kAllSent, taken[0] + taken[1] + 1, line);
      CatchUp(line);
      // The other core goes first if it has sent anything.
      if (present[1 - core] && PeekSent(1 - core) > taken[1 - core]) core = 1 - core;
    }
    const Message message = take(core);
    held = message.request.turn == kHolds;
    if (message.request.turn == kShared && present[1 - core]) {
      const Message partner = take(1 - core);
      const bool paired = partner.request.turn == kShared;
      perform(paired && core == 1 ? partner : message);
      if (!paired) perform(partner);
      answer(1 - core, partner);
    } else {
      perform(message);
    }
    answer(core, message);
  }
  // The slots may be cleared again once every core has left them.
  PostSlot(SlotOp::kAwaitAtLeast, kAllSent, taken[0] + taken[1], line);
}

}  // namespace vnpu::ascendc::matmul
