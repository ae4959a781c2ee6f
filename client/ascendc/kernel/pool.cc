#include <fmt/core.h>

#include <algorithm>

#include "client/ascendc/kernel/buffers.h"
#include "client/ascendc/kernel/events.h"
#include "client/ascendc/kernel/kernel_core.h"
#include "common/isa/names.h"
#include "vnpu/ascendc/pipe.h"

namespace vnpu::ascendc {
namespace {

void RequireSameMemory(AscendC::TPosition wanted, AscendC::TPosition pool, Line line) {
  if (MemoryAt(wanted) == MemoryAt(pool)) return;
  Misuse(fmt::format("a pool in {} is asked for memory in {}", Name(MemoryAt(pool)),
                     Name(MemoryAt(wanted))),
         line);
}

}  // namespace

Pool::~Pool() { Retire(buffers_, line_); }

void Pool::Place(uint32_t start, uint32_t bytes, Line line) {
  Retire(buffers_, line);
  placed_ = true;
  line_ = line;
  start_ = start;
  end_ = start + WholeBlocks(bytes);
  Rewind();
}

void Pool::Share(const Pool& shared, uint32_t bytes, Line line) {
  shared.RequirePlaced(line);
  RequireSameMemory(position_, shared.position_, line);
  if (bytes > shared.end_ - shared.start_) {
    Fault(FindingKind::kOutOfBounds,
          fmt::format("InitBufPool needs {} bytes, but the pool to share has only {}", bytes,
                      shared.end_ - shared.start_),
          line);
  }
  Place(shared.start_, bytes, line);
}

void Pool::Add(Queue& queue, uint8_t buffers, uint32_t bytes, Line line) {
  const AscendC::TBufHandle first = Handle(count, buffers, line);
  queue.InitStartBufHandle(first, buffers, bytes, line);
  for (int i = 0; i < buffers; ++i, ++count) {
    queue.InitBufHandle(this, i, first, Reserve(queue.position(), bytes, line), WholeBlocks(bytes),
                        line);
  }
}

void Pool::Add(Scratch& buffer, uint32_t bytes, Line line) {
  const uint32_t address = Reserve(buffer.position(), bytes, line);
  buffer.InitBufHandle(this, 0, Handle(count++, 1, line), address, WholeBlocks(bytes), line);
}

void Pool::Add(Pool& part, uint32_t bytes, Line line) {
  part.Place(Reserve(part.position_, bytes, line), bytes, line);
}

// The manual promises that paired queue calls make it safe to switch pools, however the next pool
// divides the memory. It promises nothing for TBufs that are synchronised by hand.
void Pool::Reset(Line line) {
  const bool had_queues = std::ranges::any_of(
      buffers_, [](const Buffer& buffer) { return buffer.free_id >= 0 || buffer.mutex >= 0; });
  Retire(buffers_, line);
  if (had_queues) PostBarrier(Pipe::ALL, line.ByLibrary());
  Rewind();
}

void Pool::Rewind() {
  next_address = start_;
  count = 0;
}

AscendC::TBufHandle Pool::Handle(int index, int buffers, Line line) {
  RequirePlaced(line);
  if (const int most = std::min(capacity_, kMaxBuffers); index + buffers > most) {
    Misuse(fmt::format("the pool can have at most {} buffers{}", most,
                       index + buffers <= kMaxBuffers ? "; raise its bufIDSize" : ""),
           line);
  }
  return HandleOf(buffers_ + index);
}

void Pool::RequirePlaced(Line line) const {
  if (!placed_) Misuse("the pool has no memory; call InitBufPool first", line);
}

uint32_t Pool::Reserve(AscendC::TPosition position, int64_t bytes, Line line) {
  RequirePlaced(line);
  RequireSameMemory(position, position_, line);
  const uint32_t address = next_address;
  if (address + WholeBlocks(bytes) > end_) {
    Fault(FindingKind::kOutOfBounds,
          fmt::format("{} bytes are needed, but only {} of the pool's {} are left",
                      WholeBlocks(bytes), end_ - address, end_ - start_),
          line);
  }
  next_address += WholeBlocks(bytes);
  return address;
}

}  // namespace vnpu::ascendc
