// Handing out local memory: TPipe with its queues and buffers, and LocalMemAllocator.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/sync.h"
#include "vnpu/ascendc/tensor.h"

namespace AscendC {
class TPipe;
}

namespace vnpu::ascendc {

constexpr int kMaxBuffers = 64;

// The way that a queue's data takes. It decides where the buffers are and which flags guard them.
struct Route {
  AscendC::TPosition source;
  AscendC::TPosition destination;
};

constexpr Route RouteThrough(AscendC::TPosition position) {
  using AscendC::TPosition;
  switch (position) {
    case TPosition::VECCALC:
      return {position, position};
    case TPosition::VECOUT:
    case TPosition::CO1:
    case TPosition::CO2:
      return {position, TPosition::GM};
    case TPosition::A2:
    case TPosition::B2:
    case TPosition::C2:
    case TPosition::C2PIPE2GM:
      return {TPosition::C1, position};
    default:
      return {TPosition::GM, position};
  }
}

struct Buffer {
  LocalView view;
  bool taken = false;
  Event free_event = {};
  int8_t free_id = -1;  // The flag that its last FreeTensor set, if nothing has waited for it.
  int8_t mutex = -1;    // Takes the place of the flags on a 950's vector core.
};

// TQueBind without its template arguments.
class Queue {
 public:
  Queue(Route route, int depth) : route_(route), depth_(depth) {}

  bool VacantInQue() const { return queued_ < depth_; }
  bool HasTensorInQue() const { return queued_ > 0; }
  int32_t GetTensorCountInQue() const { return queued_; }
  bool HasIdleBuffer(Line line = {}) const;
  void FreeAllEvent(Line line = {});

 protected:
  LocalView Allocate(Line line);
  void Push(const LocalView& tensor, Route route, Line line);
  LocalView Pop(Route route, Line line);
  // DeQue for a queue of depth 0, where the caller names the tensor.
  LocalView Take(const LocalView& tensor, Line line);
  void Free(const LocalView& tensor, Line line);

 private:
  friend class AscendC::TPipe;

  struct Entry {
    int8_t buffer;
    int8_t id;
    Event event;
  };

  Buffer* Buffers(Line line) const;
  Buffer& BufferOf(const LocalView& tensor, const char* call, Line line) const;
  LocalView Remove(Entry* entry, Line line);

  Route route_;
  int depth_;
  AscendC::TPipe* pipe_ = nullptr;
  int generation_ = 0;
  int first_ = 0;
  int count_ = 0;
  int next_ = 0;
  int queued_ = 0;
  Entry entries_[kMaxBuffers] = {};  // Oldest first.
};

AscendC::TEventID AllocateEventId(AscendC::HardEvent event, bool take, Line line);
void ReleaseEventId(AscendC::HardEvent event, int id);
// Part of a TBuf. Stops the launch if the TBuf has no memory.
LocalView PartOf(const LocalView& buffer, int64_t offset, int64_t bytes, Line line);

}  // namespace vnpu::ascendc

namespace AscendC {

struct TQueConfig {
  bool nd2nz = false;
  bool nz2nd = false;
  bool scmBlockGroup = false;
  uint32_t bufferLen = 0;
  uint32_t bufferNumber = 0;
  uint32_t consumerSize = 0;
  TPosition consumer[8] = {};
  bool enableStaticEvtId = false;
  bool enableLoopQueue = false;
};

template <TPosition kSource, TPosition kDestination, int32_t kDepth, auto kConfig = 0>
class TQueBind : public vnpu::ascendc::Queue {
  using Line = vnpu::ascendc::Line;

 public:
  TQueBind() : Queue({kSource, kDestination}, kDepth) {}

  template <typename T>
  LocalTensor<T> AllocTensor(Line line = {}) {
    return LocalTensor<T>(Allocate(line));
  }
  template <typename T>
  void AllocTensor(LocalTensor<T>& tensor, Line line = {}) {
    tensor = AllocTensor<T>(line);
  }

  template <typename T>
  bool EnQue(const LocalTensor<T>& tensor, Line line = {}) {
    return EnQue<kSource, kDestination>(tensor, line);
  }
  template <TPosition kFrom, TPosition kTo, typename T>
  bool EnQue(const LocalTensor<T>& tensor, Line line = {}) {
    Push(tensor.view(), {kFrom, kTo}, line);
    return true;
  }

  template <typename T>
  LocalTensor<T> DeQue(Line line = {}) {
    return DeQue<kSource, kDestination, T>(line);
  }
  template <TPosition kFrom, TPosition kTo, typename T>
  LocalTensor<T> DeQue(Line line = {}) {
    return LocalTensor<T>(Pop({kFrom, kTo}, line));
  }
  template <typename T>
  void DeQue(LocalTensor<T>& tensor, Line line = {}) {
    tensor = kDepth == 0 ? LocalTensor<T>(Take(tensor.view(), line)) : DeQue<T>(line);
  }

  template <typename T>
  void FreeTensor(const LocalTensor<T>& tensor, Line line = {}) {
    Free(tensor.view(), line);
  }
};

template <TPosition kPosition, int32_t kDepth, auto kConfig = 0>
class TQue : public TQueBind<vnpu::ascendc::RouteThrough(kPosition).source,
                             vnpu::ascendc::RouteThrough(kPosition).destination, kDepth, kConfig> {
};

template <TPosition kPosition = TPosition::LCM>
class TBuf {
  using Line = vnpu::ascendc::Line;

 public:
  template <typename T>
  LocalTensor<T> Get(Line line = {}) const {
    return LocalTensor<T>(vnpu::ascendc::PartOf(view_, 0, view_.size, line));
  }
  template <typename T>
  LocalTensor<T> Get(uint32_t elements, Line line = {}) const {
    return GetWithOffset<T>(elements, 0, line);
  }
  template <typename T>
  LocalTensor<T> GetWithOffset(uint32_t elements, uint32_t bytes, Line line = {}) const {
    return LocalTensor<T>(
        vnpu::ascendc::PartOf(view_, bytes, vnpu::ascendc::BytesIn<T>(elements), line));
  }

  // Older kernels treat a TBuf as a queue, which then issues no flags.
  template <typename T>
  LocalTensor<T> AllocTensor(Line line = {}) const {
    return Get<T>(line);
  }
  template <typename T>
  void FreeTensor(const LocalTensor<T>& /*tensor*/) const {}

 private:
  friend class TPipe;

  vnpu::ascendc::LocalView view_;
};

class TPipe {
  using Line = vnpu::ascendc::Line;

 public:
  TPipe(Line line = {}) { Init(line); }
  TPipe(const TPipe&) = delete;
  TPipe& operator=(const TPipe&) = delete;
  ~TPipe() { Destroy(line_); }

  void Init(Line line = {});
  bool InitBuffer(vnpu::ascendc::Queue& queue, uint8_t count, uint32_t bytes, Line line = {});
  template <TPosition kPosition>
  bool InitBuffer(TBuf<kPosition>& buffer, uint32_t bytes, Line line = {}) {
    buffer.view_ = AddBuffer(kPosition, bytes, line).view;
    return true;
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

  // For vnpu's own headers: how much of a memory has been handed out.
  int64_t BytesUsed(vnpu::Memory memory) const { return used_[static_cast<int>(memory)]; }

 private:
  friend class vnpu::ascendc::Queue;

  vnpu::ascendc::Buffer& AddBuffer(TPosition position, uint32_t bytes, Line line);
  void DropBuffers(Line line);

  Line line_;
  bool alive_ = false;
  int generation_ = 0;  // Tells a queue that its buffers are gone.
  int count_ = 0;
  int64_t used_[static_cast<int>(vnpu::Memory::L0C) + 1] = {};
  vnpu::ascendc::Buffer buffers_[vnpu::ascendc::kMaxBuffers];
};

template <Hardware kMemory = Hardware::UB>
class LocalMemAllocator {
  static constexpr TPosition kPositions[8] = {TPosition::GM, TPosition::VECCALC,  TPosition::A1,
                                              TPosition::A2, TPosition::B2,       TPosition::CO1,
                                              TPosition::C2, TPosition::C2PIPE2GM};

 public:
  template <TPosition kPosition, typename T>
  LocalTensor<T> Alloc(uint32_t elements) {
    const LocalTensor<T> tensor(kPosition, address_, elements);
    address_ += tensor.GetLength();
    return tensor;
  }
  template <TPosition kPosition, typename T, uint32_t kElements>
  LocalTensor<T> Alloc() {
    return Alloc<kPosition, T>(kElements);
  }
  template <typename T>
  LocalTensor<T> Alloc(uint32_t elements) {
    constexpr TPosition kPosition = kPositions[static_cast<int>(kMemory)];
    return Alloc<kPosition, T>(elements);
  }
  template <typename T, uint32_t kElements>
  LocalTensor<T> Alloc() {
    return Alloc<T>(kElements);
  }

  uint32_t GetCurAddr() const { return address_; }

 private:
  uint32_t address_ = 0;
};

// Null if the core has no TPipe.
TPipe* GetTPipePtr();

}  // namespace AscendC

using AscendC::GetTPipePtr;
