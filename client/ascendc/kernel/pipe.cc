#include "vnpu/ascendc/pipe.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "client/ascendc/kernel/architectures.h"
#include "client/ascendc/kernel/events.h"
#include "client/ascendc/kernel/kernel_core.h"
#include "common/isa/names.h"
#include "vnpu/ascendc/cross_core.h"
#include "vnpu/ascendc/system.h"

namespace vnpu::ascendc {
namespace {

using AscendC::TPosition;

// A TPipe keeps these M_MTE1 flags set, for the matrix library.
constexpr int kPresetFlags = 3;

[[noreturn]] void Misuse(std::string&& message, Line line) {
  Fault(FindingKind::kQueueMisuse, std::move(message), line);
}

bool PresetsFlags(const KernelCore& core) { return core.Has(Pipe::FIX); }
bool UsesMutexes(const KernelCore& core) {
  return core.is_vector() && core.chip().Has(Feature::kMutex);
}

TPosition PositionOf(Route route) {
  const bool outbound = route.destination == TPosition::GM || route.source == TPosition::CO1 ||
                        route.destination == TPosition::VECOUT;
  return outbound && route.source != TPosition::GM ? route.source : route.destination;
}

// The flag that says that a buffer is filled. Its reverse says that the buffer is free.
Event ReadyEvent(Route route) {
  const Memory from = MemoryAt(route.source);
  const Memory to = MemoryAt(route.destination);
  if (route.destination == TPosition::C2PIPE2GM) return Event::MTE1_FIX;
  if (from == Memory::L0C) {
    return Architecture() == kAscend910 || Architecture() == kAscend310P ? Event::M_V
                                                                         : Event::M_FIX;
  }
  if (from == Memory::UB) {
    if (to == Memory::GM) return Event::V_MTE3;
    return to == Memory::UB ? Event::MTE2_MTE3 : Event::MTE3_MTE1;
  }
  if (from == Memory::L1) return Event::MTE1_M;
  if (to == Memory::UB) return Event::MTE2_V;
  return to == Memory::L1 ? Event::MTE2_MTE1 : Event::MTE2_M;
}

// Puts `pipe` in the buffer's line of owners: after all earlier ones, and before all later ones.
void PassMutex(const Buffer& buffer, Pipe pipe, Line line) {
  if (!KernelCore::Current().Has(pipe)) return;
  PostMutex(SyncOp::kWait, pipe, buffer.mutex, line.ByLibrary());
  PostMutex(SyncOp::kSet, pipe, buffer.mutex, line.ByLibrary());
}

int8_t SetFreshFlag(Event event, Line line) {
  const int id = AllocateEventId(event, /*take=*/true, line);
  PostFlag(SyncOp::kSet, event, id, line);
  return static_cast<int8_t>(id);
}

void WaitAndRelease(Event event, int id, Line line) {
  PostFlag(SyncOp::kWait, event, id, line);
  ReleaseEventId(event, id);
}

void AwaitFreed(Buffer& buffer, Line line) {
  if (buffer.free_id < 0) return;
  WaitAndRelease(buffer.free_event, buffer.free_id, line);
  buffer.free_id = -1;
}

}  // namespace

Buffer* Queue::Buffers(Line line) const {
  if (pipe_ == nullptr) Misuse("the queue has no buffers; call InitBuffer first", line);
  if (generation_ != pipe_->generation_) {
    Misuse("the queue's buffers went with Reset or Destroy; call InitBuffer again", line);
  }
  return pipe_->buffers_ + first_;
}

// As on the device, the tensor may come from another queue of the pipe.
Buffer& Queue::BufferOf(const LocalView& tensor, const char* call, Line line) const {
  Buffers(line);
  if (tensor.buffer < 0 || tensor.buffer >= pipe_->count_) {
    Misuse(fmt::format("{} got a tensor that came from no queue of this TPipe", call), line);
  }
  return pipe_->buffers_[tensor.buffer];
}

bool Queue::HasIdleBuffer(Line line) const {
  return !std::ranges::all_of(std::span(Buffers(line), count_), &Buffer::taken);
}

void Queue::FreeAllEvent(Line line) {
  for (Buffer& buffer : std::span(Buffers(line), count_)) AwaitFreed(buffer, line);
}

LocalView Queue::Allocate(Line line) {
  Buffer* buffers = Buffers(line);
  for (int tried = 0; tried < count_; ++tried) {
    Buffer& buffer = buffers[next_];
    next_ = (next_ + 1) % count_;
    if (buffer.taken) continue;
    buffer.taken = true;
    if (buffer.mutex >= 0) PassMutex(buffer, SourceOf(ReadyEvent(route_)), line);
    AwaitFreed(buffer, line);
    return buffer.view;
  }
  Misuse(fmt::format("AllocTensor finds no free buffer: the queue has {}, and FreeTensor has not "
                     "given {} back",
                     count_, count_ == 1 ? "it" : "any"),
         line);
}

void Queue::Push(const LocalView& tensor, Route route, Line line) {
  Buffer& buffer = BufferOf(tensor, "EnQue", line);
  if (!buffer.taken) Misuse("EnQue got a tensor that has been freed", line);
  if (queued_ == (depth_ == 0 ? kMaxBuffers : std::min(depth_, kMaxBuffers))) {
    Misuse(
        fmt::format("EnQue overfills a queue of depth {}; DeQue first, or make it deeper", depth_),
        line);
  }
  Entry& entry = entries_[queued_++];
  entry = {static_cast<int8_t>(tensor.buffer), -1, ReadyEvent(route)};
  if (buffer.mutex >= 0) {
    PassMutex(buffer, SourceOf(entry.event), line);
  } else {
    entry.id = SetFreshFlag(entry.event, line);
  }
}

LocalView Queue::Pop(Route route, Line line) {
  Buffers(line);
  if (queued_ == 0) Misuse("DeQue finds the queue empty; EnQue first", line);
  if (entries_[0].event != ReadyEvent(route)) {
    Misuse(fmt::format("DeQue waits for {}, but its EnQue set {}; give both the same positions",
                       Name(ReadyEvent(route)), Name(entries_[0].event)),
           line);
  }
  return Remove(entries_, line);
}

LocalView Queue::Take(const LocalView& tensor, Line line) {
  Buffers(line);
  Entry* entry = std::ranges::find(entries_, entries_ + queued_, tensor.buffer, &Entry::buffer);
  return entry != entries_ + queued_ ? Remove(entry, line) : Pop(route_, line);
}

LocalView Queue::Remove(Entry* entry, Line line) {
  const Buffer& buffer = pipe_->buffers_[entry->buffer];
  if (buffer.mutex >= 0) {
    PassMutex(buffer, DestinationOf(entry->event), line);
  } else {
    WaitAndRelease(entry->event, entry->id, line);
  }
  std::copy(entry + 1, entries_ + queued_--, entry);
  return buffer.view;
}

void Queue::Free(const LocalView& tensor, Line line) {
  Buffer& buffer = BufferOf(tensor, "FreeTensor", line);
  const Event event = Reversed(ReadyEvent(route_));
  if (!buffer.taken) Misuse("FreeTensor got a tensor that is free already", line);
  if (event != buffer.free_event) {
    Misuse(fmt::format("FreeTensor sets {}, but the tensor is of a queue that waits for {}",
                       Name(event), Name(buffer.free_event)),
           line);
  }
  buffer.taken = false;
  if (buffer.mutex >= 0) {
    PassMutex(buffer, SourceOf(event), line);
  } else {
    buffer.free_id = SetFreshFlag(event, line);
  }
}

LocalView PartOf(const LocalView& buffer, int64_t offset, int64_t bytes, Line line) {
  if (buffer.position == TPosition::MAX)
    Misuse("the TBuf has no memory; call InitBuffer first", line);
  return {buffer.position, buffer.buffer, buffer.offset + offset, bytes, buffer.limit};
}

}  // namespace vnpu::ascendc

namespace AscendC {

using namespace vnpu;
using namespace vnpu::ascendc;

TPipe* GetTPipePtr() { return KernelCore::Current().registers.pipe; }

void TPipe::Init(Line line) {
  if (alive_) return Reset(line);
  KernelCore& core = KernelCore::Current();
  InitSocState();
  line_ = line;
  alive_ = true;
  core.registers.pipe = this;
  if (core.registers.live_pipes++ > 0) return;
  for (EventIds& ids : core.registers.event_ids) ids.taken = 0;
  for (int i = 0; PresetsFlags(core) && i < kPresetFlags; ++i) SetFreshFlag(Event::M_MTE1, line);
}

Buffer& TPipe::AddBuffer(TPosition position, uint32_t bytes, Line line) {
  if (count_ == kMaxBuffers) {
    Misuse(fmt::format("a TPipe can have at most {} buffers", kMaxBuffers), line);
  }
  const Memory memory = MemoryAt(position);
  const int64_t size = (int64_t{bytes} + 31) / 32 * 32;
  int64_t& used = used_[static_cast<int>(memory)];
  const int64_t capacity = ascendc::BytesOf(memory);
  if (capacity > 0 && used + size > capacity) {
    Fault(FindingKind::kOutOfBounds,
          fmt::format("InitBuffer needs {} bytes of {}, but only {} of its {} are left", size,
                      Name(memory), capacity - used, capacity),
          line);
  }
  Buffer& buffer = buffers_[count_] = {{position, count_, used, size, used + size}};
  used += size;
  ++count_;
  return buffer;
}

bool TPipe::InitBuffer(Queue& queue, uint8_t count, uint32_t bytes, Line line) {
  if (count == 0) Misuse("InitBuffer gives the queue no buffers", line);
  queue = Queue(queue.route_, queue.depth_);
  queue.pipe_ = this;
  queue.generation_ = generation_;
  queue.first_ = count_;
  queue.count_ = count;
  for (int i = 0; i < count; ++i) {
    Buffer& buffer = AddBuffer(PositionOf(queue.route_), bytes, line);
    buffer.free_event = Reversed(ReadyEvent(queue.route_));
    if (UsesMutexes(KernelCore::Current())) buffer.mutex = static_cast<int8_t>(AllocMutexID(line));
  }
  return true;
}

void TPipe::DropBuffers(Line line) {
  for (Buffer& buffer : std::span(buffers_, count_)) {
    AwaitFreed(buffer, line);
    if (buffer.mutex >= 0) ReleaseMutexID(buffer.mutex);
  }
  count_ = 0;
  ++generation_;
  std::ranges::fill(used_, 0);
}

void TPipe::Reset(Line line) {
  KernelCore& core = KernelCore::Current();
  DropBuffers(line);
  InitSocState();
  for (EventIds& ids : core.registers.event_ids) ids.taken = 0;
  if (PresetsFlags(core)) core.registers.IdsOf(Event::M_MTE1).taken = (1U << kPresetFlags) - 1;
}

void TPipe::DestroyWithoutPipeAll(Line line) {
  if (!alive_) return;
  alive_ = false;
  KernelCore& core = KernelCore::Current();
  DropBuffers(line);
  if (core.registers.pipe == this) core.registers.pipe = nullptr;
  if (--core.registers.live_pipes > 0 || !PresetsFlags(core)) return;
  for (int id = 0; id < kPresetFlags; ++id) WaitAndRelease(Event::M_MTE1, id, line);
}

void TPipe::Destroy(Line line) {
  if (!alive_) return;
  DestroyWithoutPipeAll(line);
  PostBarrier(Pipe::ALL, line.ByLibrary());
  if (Architecture() == kAscend310P) PostCacheFlush({}, line.ByLibrary());
}

}  // namespace AscendC
