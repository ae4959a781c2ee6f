// Placing buffers in the local memories: TPipe, TBufPool and LocalMemAllocator.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <tuple>

#include "vnpu/ascendc/copy.h"
#include "vnpu/ascendc/queue.h"

namespace vnpu::ascendc {

// A stretch of one local memory and the buffers in it: a TBufPool, or a kernel's own kind of pool.
class Pool {
 public:
  Pool(AscendC::TPosition position, int capacity) : position_(position), capacity_(capacity) {}
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool();

  // Gives the pool its memory: from `start`, or from where `shared` starts.
  void Place(uint32_t start, uint32_t bytes, Line line);
  void Share(const Pool& shared, uint32_t bytes, Line line);

  void Add(Queue& queue, uint8_t buffers, uint32_t bytes, Line line);
  void Add(Scratch& buffer, uint32_t bytes, Line line);
  void Add(Pool& part, uint32_t bytes, Line line);
  // Finishes with the buffers, and starts placing from the pool's start again.
  void Reset(Line line);
  void Rewind();

  AscendC::TPosition position() const { return position_; }
  // Of `buffers` buffers from `index` on. Stops the launch if the pool cannot have so many.
  AscendC::TBufHandle Handle(int index, int buffers, Line line);

  // A kernel's own kind of pool moves these itself.
  uint32_t next_address = 0;
  uint8_t count = 0;

 private:
  void RequirePlaced(Line line) const;
  uint32_t Reserve(AscendC::TPosition position, int64_t bytes, Line line);

  AscendC::TPosition position_;
  int capacity_;
  bool placed_ = false;
  Line line_;  // Of InitBufPool.
  uint32_t start_ = 0;
  uint32_t end_ = 0;
  Buffer buffers_[kMaxBuffers];
};

// A queue with its line, since a defaulted parameter cannot follow a pack.
struct QueueAtLine {
  QueueAtLine(Queue& queue, Line line = {}) : queue(queue), line(line) {}

  Queue& queue;
  Line line;
};

AscendC::TEventID AllocateEventId(AscendC::HardEvent event, bool take, Line line);
void ReleaseEventId(AscendC::HardEvent event, int id);
// All of a memory that the core's TPipe has not handed out.
AscendC::TBuffAddr UnusedMemory(AscendC::TPosition position);

}  // namespace vnpu::ascendc

// The members that make a class a pool, which TPipe::InitBufPool accepts.
#define EXTERN_IMPL_BUFPOOL(Name, position, capacity)                                  \
 public:                                                                               \
  void Init() { vnpu_pool.Rewind(); }                                                  \
  void Reset(::vnpu::ascendc::Line line = {}) { vnpu_pool.Reset(line); }               \
  ::AscendC::TBufHandle GetBufHandle(uint8_t index, ::vnpu::ascendc::Line line = {}) { \
    return vnpu_pool.Handle(index, 1, line);                                           \
  }                                                                                    \
  uint32_t GetCurAddr() const { return vnpu_pool.next_address; }                       \
  void SetCurAddr(uint32_t address) { vnpu_pool.next_address = address; }              \
  uint8_t GetCurBufSize() const { return vnpu_pool.count; }                            \
  void SetCurBufSize(uint8_t count) { vnpu_pool.count = count; }                       \
  ::vnpu::ascendc::Pool vnpu_pool = ::vnpu::ascendc::Pool(position, capacity)

namespace AscendC {

class TPipe {
  using Line = vnpu::ascendc::Line;

 public:
  TPipe(Line line = {}) { Init(line); }
  // A copy goes on placing buffers from where the original has got to.
  TPipe(const TPipe& other) : line_(other.line_), used_(other.used_) {}
  TPipe& operator=(const TPipe& other);
  ~TPipe();

  void Init(Line line = {});
  bool InitBuffer(vnpu::ascendc::Queue& queue, uint8_t count, uint32_t bytes, Line line = {});
  bool InitBuffer(vnpu::ascendc::Scratch& buffer, uint32_t bytes, Line line = {});
  // Each tuple is the address and the size of one buffer.
  template <typename... Addresses, typename... Sizes>
  bool InitBuffer(vnpu::ascendc::QueueAtLine queue, const std::tuple<Addresses, Sizes>&... places) {
    PlaceByHand(queue.queue,
                {{static_cast<uint32_t>(std::get<0>(places)),
                  static_cast<uint32_t>(std::get<1>(places))}...},
                queue.line);
    return true;
  }

  template <typename Pool>
  bool InitBufPool(Pool& pool, uint32_t bytes, Line line = {}) {
    pool.vnpu_pool.Place(Reserve(pool.vnpu_pool.position(), bytes, line), bytes, line);
    return true;
  }
  template <typename Pool, typename Shared>
  bool InitBufPool(Pool& pool, uint32_t bytes, Shared& shared, Line line = {}) {
    pool.vnpu_pool.Share(shared.vnpu_pool, bytes, line);
    return true;
  }

  // Room to spill UB to: in a workspace, or on a coupled chip in L1. Offsets count bytes. A spill
  // and a reload are ordered against the vector and copy pipes on both sides.
  template <typename T>
  void InitSpmBuffer(const GlobalTensor<T>& workspace, int32_t bytes, Line line = {}) {
    spm_ = workspace.operand(line);
    spm_.limit = spm_.offset + bytes;
  }
  void InitSpmBuffer(int32_t bytes, Line line = {});
  template <typename T>
  void WriteSpmBuffer(const LocalTensor<T>& from, const DataCopyParams& shape, int32_t offset = 0,
                      Line line = {}) {
    CopySpm(vnpu::AccessOp::kWrite, from.operand(), shape, offset, line);
  }
  template <typename T>
  void WriteSpmBuffer(const LocalTensor<T>& from, int32_t count, int32_t offset = 0,
                      Line line = {}) {
    WriteSpmBuffer(from, BlocksOf<T>(count), offset, line);
  }
  template <typename T>
  void ReadSpmBuffer(const LocalTensor<T>& to, const DataCopyParams& shape, int32_t offset = 0,
                     Line line = {}) {
    CopySpm(vnpu::AccessOp::kRead, to.operand(), shape, offset, line);
  }
  template <typename T>
  void ReadSpmBuffer(const LocalTensor<T>& to, int32_t count, int32_t offset = 0, Line line = {}) {
    ReadSpmBuffer(to, BlocksOf<T>(count), offset, line);
  }

  // The ids belong to the core, so these work through GetTPipePtr() even without a TPipe.
  template <HardEvent kEvent>
  static TEventID AllocEventID(Line line = {}) {
    return vnpu::ascendc::AllocateEventId(kEvent, true, line);
  }
  template <HardEvent kEvent>
  static void ReleaseEventID(TEventID id) {
    vnpu::ascendc::ReleaseEventId(kEvent, id);
  }
  template <HardEvent kEvent>
  static TEventID FetchEventID(Line line = {}) {
    return FetchEventID(kEvent, line);
  }
  static TEventID FetchEventID(HardEvent event, Line line = {}) {
    return vnpu::ascendc::AllocateEventId(event, false, line);
  }

  void Reset(Line line = {});
  void Destroy(Line line = {});
  void DestroyWithoutPipeAll(Line line = {});

  // Local addresses are offsets, as on the device.
  static uint8_t* GetBaseAddr(int8_t /*position*/) { return nullptr; }

  // For vnpu's own headers: how much of a memory has been handed out.
  int64_t BytesUsed(vnpu::Memory memory) const { return used_.bytes[static_cast<int>(memory)]; }

 private:
  struct Place {
    uint32_t address;
    uint32_t bytes;
  };
  struct Usage {
    uint32_t bytes[static_cast<int>(Hardware::MAX) + 1] = {};  // By Memory.
  };

  template <typename T>
  static DataCopyParams BlocksOf(int32_t count) {
    return {1, static_cast<uint16_t>((vnpu::ascendc::BytesIn<T>(count) + 31) / 32), 0, 0};
  }

  uint32_t Reserve(TPosition position, uint32_t bytes, Line line);
  TBufHandle AddBuffers(int count, Line line);
  void PlaceByHand(vnpu::ascendc::Queue& queue, std::initializer_list<Place> places, Line line);
  void CopySpm(vnpu::AccessOp op, const vnpu::Operand& local, const DataCopyParams& shape,
               int32_t offset, Line line) const;
  void DropBuffers(Line line);

  Line line_;
  bool alive_ = false;
  int generation_ = 0;  // Tells a queue that its buffers are gone.
  int count_ = 0;
  Usage used_;
  vnpu::Operand spm_;
  vnpu::ascendc::Buffer buffers_[vnpu::ascendc::kMaxBuffers];
};

template <TPosition kPosition, uint32_t kBuffers = 4>
class TBufPool {
  using Line = vnpu::ascendc::Line;

 public:
  bool InitBuffer(vnpu::ascendc::Queue& queue, uint8_t count, uint32_t bytes, Line line = {}) {
    vnpu_pool.Add(queue, count, bytes, line);
    return true;
  }
  bool InitBuffer(vnpu::ascendc::Scratch& buffer, uint32_t bytes, Line line = {}) {
    vnpu_pool.Add(buffer, bytes, line);
    return true;
  }
  template <typename Pool>
  bool InitBufPool(Pool& pool, uint32_t bytes, Line line = {}) {
    vnpu_pool.Add(pool.vnpu_pool, bytes, line);
    return true;
  }
  template <typename Pool, typename Shared>
  bool InitBufPool(Pool& pool, uint32_t bytes, Shared& shared, Line line = {}) {
    pool.vnpu_pool.Share(shared.vnpu_pool, bytes, line);
    return true;
  }

  EXTERN_IMPL_BUFPOOL(TBufPool, kPosition, kBuffers);
};

template <Hardware kMemory = Hardware::UB>
class LocalMemAllocator {
  static constexpr TPosition kPositions[8] = {TPosition::GM, TPosition::VECCALC,  TPosition::A1,
                                              TPosition::A2, TPosition::B2,       TPosition::CO1,
                                              TPosition::C2, TPosition::C2PIPE2GM};

 public:
  template <TPosition kPosition, typename T>
  LocalTensor<T> Alloc(uint32_t elements) {
    return Take(LocalTensor<T>(kPosition, address_, elements));
  }
  template <TPosition kPosition, typename T, uint32_t kElements>
  LocalTensor<T> Alloc() {
    return Alloc<kPosition, T>(kElements);
  }
  template <typename T>
  LocalTensor<T> Alloc(uint32_t elements) {
    return Take(LocalTensor<T>(kPositions[static_cast<int>(kMemory)], address_, elements));
  }
  template <typename T, uint32_t kElements>
  LocalTensor<T> Alloc() {
    return Alloc<T>(kElements);
  }
  template <typename Trait>
  LocalTensor<Trait> Alloc() {
    return Take(LocalTensor<Trait>(address_));
  }

  uint32_t GetCurAddr() const { return address_; }

 private:
  template <typename T>
  LocalTensor<T> Take(const LocalTensor<T>& tensor) {
    address_ += tensor.GetLength();
    return tensor;
  }

  uint32_t address_ = 0;
};

// Null if the core has no TPipe.
TPipe* GetTPipePtr();

// Lends all that the core's TPipe has left of a memory, without reserving it.
template <typename T, TPosition kPosition>
bool PopStackBuffer(LocalTensor<T>& tensor) {
  tensor.SetAddr(vnpu::ascendc::UnusedMemory(kPosition));
  return tensor.GetLength() > 0;
}

}  // namespace AscendC

using AscendC::GetTPipePtr;
