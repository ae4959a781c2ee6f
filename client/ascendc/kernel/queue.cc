#include "vnpu/ascendc/queue.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "client/ascendc/kernel/architectures.h"
#include "client/ascendc/kernel/buffers.h"
#include "client/ascendc/kernel/call_check.h"
#include "client/ascendc/kernel/events.h"
#include "client/ascendc/kernel/kernel_core.h"
#include "common/isa/names.h"

namespace vnpu::ascendc {
namespace {

using AscendC::TBuffAddr;
using AscendC::TBufHandle;
using AscendC::TPosition;

Buffer* BufferAt(TBufHandle handle) { return reinterpret_cast<Buffer*>(handle); }

bool UsesMutexes(const KernelCore& core) {
  return core.is_vector() && core.chip().Has(Feature::kMutex);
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

void AwaitFreed(Buffer& buffer, Line line) {
  if (buffer.free_id < 0) return;
  WaitAndRelease(buffer.free_event, buffer.free_id, line);
  buffer.free_id = -1;
}

// Places buffer `index` of those from `first` on, and makes it known to findings.
Buffer& Place(KernelContext::Buffer::Kind kind, TBufHandle first, uint32_t index,
              TPosition position, uint32_t address, uint32_t bytes, Line line) {
  KernelCore::Current().context.AddBuffer({.kind = kind,
                                           .memory = MemoryAt(position),
                                           .begin = address,
                                           .end = address + bytes,
                                           .index = index,
                                           .file = line.file,
                                           .line = line.number});
  Buffer& buffer = BufferAt(first)[index];
  buffer = {.address = {bytes, address, HandleOf(&buffer), static_cast<uint8_t>(position),
                        address + bytes}};
  return buffer;
}

}  // namespace

void Misuse(std::string&& message, Line line) {
  Fault(FindingKind::kQueueMisuse, std::move(message), line);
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

void Retire(std::span<Buffer> buffers, Line line) {
  for (Buffer& buffer : buffers) {
    AwaitFreed(buffer, line);
    if (buffer.mutex >= 0) AscendC::ReleaseMutexID(buffer.mutex);
    buffer.mutex = -1;
  }
}

AscendC::TTagType& UserTagOf(TBufHandle buffer, Line line) {
  if (buffer == nullptr) Misuse("only a tensor from a queue or a TBuf has a user tag", line);
  return BufferAt(buffer)->user_tag;
}

TPosition Queue::position() const {
  const auto [source, destination] = route_;
  const bool outbound =
      destination == TPosition::GM || source == TPosition::CO1 || destination == TPosition::VECOUT;
  return outbound && source != TPosition::GM ? source : destination;
}

void Queue::InitStartBufHandle(TBufHandle first, uint8_t count, uint32_t /*bytes*/, Line line) {
  if (count == 0) Misuse("InitBuffer gives the queue no buffers", line);
  *this = Queue(route_, depth_);
  buffers_ = BufferAt(first);
  count_ = count;
}

void Queue::InitBufHandle(const void* /*pool*/, uint32_t index, TBufHandle first, uint32_t address,
                          uint32_t bytes, Line line) {
  Buffer& buffer =
      Place(KernelContext::Buffer::Kind::kQueue, first, index, position(), address, bytes, line);
  buffer.free_event = Reversed(ReadyEvent(route_));
  if (UsesMutexes(KernelCore::Current())) {
    buffer.mutex = static_cast<int8_t>(AscendC::AllocMutexID(line));
  }
}

void Queue::RequireBuffers(Line line) const {
  if (buffers_ == nullptr) Misuse("the queue has no buffers; call InitBuffer first", line);
  if (owner_generation_ != nullptr && generation_ != *owner_generation_) {
    Misuse("the queue's buffers went with Reset or Destroy; call InitBuffer again", line);
  }
}

// As on the device, the tensor may come from another queue.
Buffer& Queue::BufferOf(const TBuffAddr& tensor, const char* call, Line line) const {
  RequireBuffers(line);
  if (tensor.bufferHandle == nullptr) {
    Misuse(fmt::format("{} got a tensor that came from no queue", call), line);
  }
  return *BufferAt(tensor.bufferHandle);
}

bool Queue::HasIdleBuffer(Line line) const {
  RequireBuffers(line);
  return !std::ranges::all_of(std::span(buffers_, count_), &Buffer::taken);
}

void Queue::FreeAllEvent(Line line) {
  RequireBuffers(line);
  for (Buffer& buffer : std::span(buffers_, count_)) AwaitFreed(buffer, line);
}

TBuffAddr Queue::Allocate(Line line) {
  RequireBuffers(line);
  for (int tried = 0; tried < count_; ++tried) {
    Buffer& buffer = buffers_[next_];
    next_ = (next_ + 1) % count_;
    if (buffer.taken) continue;
    buffer.taken = true;
    if (buffer.mutex >= 0) PassMutex(buffer, SourceOf(ReadyEvent(route_)), line);
    AwaitFreed(buffer, line);
    return buffer.address;
  }
  Misuse(fmt::format("AllocTensor finds no free buffer: the queue has {}, and FreeTensor has not "
                     "given {} back",
                     count_, count_ == 1 ? "it" : "any"),
         line);
}

void Queue::Push(const TBuffAddr& tensor, Route route, Line line) {
  Buffer& buffer = BufferOf(tensor, "EnQue", line);
  if (!buffer.taken) Misuse("EnQue got a tensor that has been freed", line);
  if (queued_ == (depth_ == 0 ? kMaxBuffers : std::min(depth_, kMaxBuffers))) {
    Misuse(
        fmt::format("EnQue overfills a queue of depth {}; DeQue first, or make it deeper", depth_),
        line);
  }
  Entry& entry = entries_[queued_++];
  entry = {&buffer, -1, ReadyEvent(route)};
  if (buffer.mutex >= 0) {
    PassMutex(buffer, SourceOf(entry.event), line);
  } else {
    entry.id = SetFreshFlag(entry.event, line);
  }
}

TBuffAddr Queue::Pop(Route route, Line line) {
  RequireBuffers(line);
  if (queued_ == 0) Misuse("DeQue finds the queue empty; EnQue first", line);
  if (entries_[0].event != ReadyEvent(route)) {
    Misuse(fmt::format("DeQue waits for {}, but its EnQue set {}; give both the same positions",
                       Name(ReadyEvent(route)), Name(entries_[0].event)),
           line);
  }
  return Remove(entries_, line);
}

TBuffAddr Queue::Take(const TBuffAddr& tensor, Line line) {
  RequireBuffers(line);
  Entry* entry = std::ranges::find(entries_, entries_ + queued_, BufferAt(tensor.bufferHandle),
                                   &Entry::buffer);
  return entry != entries_ + queued_ ? Remove(entry, line) : Pop(route_, line);
}

TBuffAddr Queue::Remove(Entry* entry, Line line) {
  const Buffer& buffer = *entry->buffer;
  if (buffer.mutex >= 0) {
    PassMutex(buffer, DestinationOf(entry->event), line);
  } else {
    WaitAndRelease(entry->event, entry->id, line);
  }
  std::copy(entry + 1, entries_ + queued_--, entry);
  return buffer.address;
}

void Queue::Free(const TBuffAddr& tensor, Line line) {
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

void Scratch::InitStartBufHandle(TBufHandle /*first*/, uint8_t count, uint32_t /*bytes*/,
                                 Line line) {
  if (count != 1) Misuse(fmt::format("a TBuf has one buffer, not {}", count), line);
  address_ = {};
}

void Scratch::InitBufHandle(const void* /*pool*/, uint32_t index, TBufHandle first,
                            uint32_t address, uint32_t bytes, Line line) {
  address_ =
      Place(KernelContext::Buffer::Kind::kBuffer, first, index, position_, address, bytes, line)
          .address;
}

TBuffAddr Scratch::Whole(Line line) const {
  if (address_.bufferHandle == nullptr) {
    Misuse("the TBuf has no memory; call InitBuffer first", line);
  }
  return address_;
}

TBuffAddr Scratch::Part(uint32_t offset, int64_t bytes, Line line) const {
  TBuffAddr part = Whole(line);
  const CallCheck check("TBuf", line);
  check.Require(offset + bytes <= part.dataLen, "a view takes bytes [{}:{}) of a buffer of {}",
                offset, offset + bytes, part.dataLen);
  check.Require(offset % kBlockBytes == 0,
                "a view starts at byte {} of its buffer, which is no multiple of {}", offset,
                kBlockBytes);
  part.bufferAddr += offset;
  part.dataLen = static_cast<uint32_t>(bytes);
  return part;
}

}  // namespace vnpu::ascendc
