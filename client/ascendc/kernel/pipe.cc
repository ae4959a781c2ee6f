#include "vnpu/ascendc/pipe.h"

#include <fmt/core.h>

#include <span>
#include <utility>

#include "client/ascendc/kernel/architectures.h"
#include "client/ascendc/kernel/buffers.h"
#include "client/ascendc/kernel/events.h"
#include "client/ascendc/kernel/kernel_core.h"
#include "common/isa/names.h"
#include "vnpu/ascendc/cross_core.h"
#include "vnpu/ascendc/system.h"

namespace vnpu::ascendc {
namespace {

// A TPipe keeps these M_MTE1 flags set, for the matrix library.
constexpr int kPresetFlags = 3;

bool PresetsFlags(const KernelCore& core) { return core.Has(Pipe::FIX); }

// Kernels also keep a TPipe as a member and assign the first to it, which makes the two one. So a
// second is judged only once it is used, or one of them ends.
void ReportSecondPipe() {
  KernelCore& core = KernelCore::Current();
  const auto made_at = std::exchange(core.registers.second_pipe, std::nullopt);
  if (!made_at) return;
  core.Warn(
      {.kind = FindingKind::kBadArgument,
       .message =
           "TPipe: another still lives, and only one may at a time; call Destroy on it first"},
      made_at->first, *made_at->second);
}

}  // namespace

AscendC::TBuffAddr UnusedMemory(AscendC::TPosition position) {
  const AscendC::TPipe* pipe = AscendC::GetTPipePtr();
  const auto top = static_cast<uint32_t>(BytesOf(MemoryAt(position)));
  const auto used =
      static_cast<uint32_t>(pipe != nullptr ? pipe->BytesUsed(MemoryAt(position)) : 0);
  return {used < top ? top - used : 0, used, nullptr, static_cast<uint8_t>(position), top};
}

}  // namespace vnpu::ascendc

namespace AscendC {

using namespace vnpu;
using namespace vnpu::ascendc;

TPipe* GetTPipePtr() { return KernelCore::Current().registers.pipe; }

TPipe& TPipe::operator=(const TPipe& other) {
  if (this == &other) return *this;
  used_ = other.used_;
  KernelCore::Current().registers.second_pipe.reset();
  return *this;
}

TPipe::~TPipe() {
  if (alive_) {
    Destroy(line_);
  } else {
    DropBuffers(line_);
  }
}

void TPipe::Init(Line line) {
  if (alive_) return Reset(line);
  KernelCore& core = KernelCore::Current();
  InitSocState();
  line_ = line;
  alive_ = true;
  core.registers.pipe = this;
  if (core.registers.live_pipes++ > 0) {
    core.registers.second_pipe = {line, &core.CurrentPath()};
    return;
  }
  for (EventIds& ids : core.registers.event_ids) ids.taken = 0;
  for (int i = 0; PresetsFlags(core) && i < kPresetFlags; ++i) SetFreshFlag(Event::M_MTE1, line);
}

uint32_t TPipe::Reserve(TPosition position, uint32_t bytes, Line line) {
  if (this == GetTPipePtr()) ReportSecondPipe();
  const Memory memory = MemoryAt(position);
  uint32_t& used = used_.bytes[static_cast<int>(memory)];
  const int64_t capacity = ascendc::BytesOf(memory);
  if (capacity > 0 && used + WholeBlocks(bytes) > capacity) {
    Fault(FindingKind::kOutOfBounds,
          fmt::format("InitBuffer needs {} bytes of {}, but only {} of its {} are left",
                      WholeBlocks(bytes), Name(memory), capacity - used, capacity),
          line);
  }
  return std::exchange(used, used + WholeBlocks(bytes));
}

TBufHandle TPipe::AddBuffers(int count, Line line) {
  if (count_ + count > kMaxBuffers) {
    Misuse(fmt::format("a TPipe can have at most {} buffers", kMaxBuffers), line);
  }
  return HandleOf(buffers_ + std::exchange(count_, count_ + count));
}

bool TPipe::InitBuffer(Queue& queue, uint8_t count, uint32_t bytes, Line line) {
  const TBufHandle first = AddBuffers(count, line);
  queue.InitStartBufHandle(first, count, bytes, line);
  queue.ExpireWith(&generation_);
  for (int i = 0; i < count; ++i) {
    queue.InitBufHandle(this, i, first, Reserve(queue.position(), bytes, line), WholeBlocks(bytes),
                        line);
  }
  return true;
}

bool TPipe::InitBuffer(Scratch& buffer, uint32_t bytes, Line line) {
  const uint32_t address = Reserve(buffer.position(), bytes, line);
  buffer.InitBufHandle(this, 0, AddBuffers(1, line), address, WholeBlocks(bytes), line);
  return true;
}

void TPipe::PlaceByHand(Queue& queue, std::initializer_list<Place> places, Line line) {
  const TBufHandle first = AddBuffers(static_cast<int>(places.size()), line);
  queue.InitStartBufHandle(first, places.size(), 0, line);
  queue.ExpireWith(&generation_);
  for (uint32_t i = 0; const Place& place : places) {
    queue.InitBufHandle(this, i++, first, place.address, WholeBlocks(place.bytes), line);
  }
}

void TPipe::InitSpmBuffer(int32_t bytes, Line line) {
  if (KernelCore::Current().chip().split()) {
    Fault(FindingKind::kIllegalInstruction,
          "this chip's vector cores have no L1; give InitSpmBuffer a workspace", line);
  }
  const int64_t start = Reserve(TPosition::SPM, bytes, line);
  spm_ = {.offset = start, .limit = start + WholeBlocks(bytes), .memory = Memory::L1};
}

void TPipe::CopySpm(AccessOp op, const Operand& local, const DataCopyParams& shape, int32_t offset,
                    Line line) const {
  if (spm_.memory == Memory::kNone)
    Misuse("there is no SPM buffer; call InitSpmBuffer first", line);
  Operand spm = spm_;
  spm.offset += offset;
  spm.type = local.type;
  const bool write = op == AccessOp::kWrite;
  const int64_t gap = write ? shape.dstGap : shape.srcGap;
  const int64_t end = offset + (shape.blockCount * (shape.blockLen + gap) - gap) * kBlockBytes;
  if (const int64_t size = spm_.limit - spm_.offset; offset < 0 || end > size) {
    Fault(FindingKind::kOutOfBounds,
          fmt::format("the copy takes bytes {} to {} of an SPM buffer of {}", offset, end, size),
          line);
  }
  const Pipe reloader = spm.memory == Memory::GM ? Pipe::MTE2 : Pipe::MTE1;
  const Pipe copier = write ? Pipe::MTE3 : reloader;
  const auto order = [&](bool before) {
    for (const Pipe other : {Pipe::V, Pipe::MTE2, Pipe::MTE3}) {
      if (other == copier) {
        PostBarrier(copier, line.ByLibrary());
      } else {
        PostHandoff(*(before ? EventBetween(other, copier) : EventBetween(copier, other)), line);
      }
    }
  };
  order(/*before=*/true);
  PostCopy(write ? spm : local, write ? local : spm, shape, line);
  order(/*before=*/false);
}

void TPipe::DropBuffers(Line line) {
  Retire(std::span(buffers_, count_), line);
  count_ = 0;
  ++generation_;
  used_ = {};
  spm_ = {};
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
  ReportSecondPipe();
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
