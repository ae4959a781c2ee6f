// TQue and TBuf: how a kernel takes tensors from the buffers that a TPipe or a pool has placed.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/sync.h"
#include "vnpu/ascendc/tensor.h"

namespace vnpu::ascendc {

constexpr int kMaxBuffers = 64;

// Where a queue's data comes from and goes to. It decides where the buffers are and which flags
// guard them.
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

// What a TBufHandle points to.
struct Buffer {
  AscendC::TBuffAddr address;
  AscendC::TTagType user_tag = 0;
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

  // How a TPipe or a pool gives the queue `count` buffers from `first` on, and places each.
  void InitStartBufHandle(AscendC::TBufHandle first, uint8_t count, uint32_t bytes, Line line = {});
  void InitBufHandle(const void* pool, uint32_t index, AscendC::TBufHandle first, uint32_t address,
                     uint32_t bytes, Line line = {});

  // For vnpu's own code.
  AscendC::TPosition position() const;
  // Makes it an error to use the queue once `*generation` has changed.
  void ExpireWith(const int* generation) {
    owner_generation_ = generation;
    generation_ = *generation;
  }

 protected:
  AscendC::TBuffAddr Allocate(Line line);
  void Push(const AscendC::TBuffAddr& tensor, Route route, Line line);
  AscendC::TBuffAddr Pop(Route route, Line line);
  // DeQue for a queue of depth 0, where the caller names the tensor.
  AscendC::TBuffAddr Take(const AscendC::TBuffAddr& tensor, Line line);
  void Free(const AscendC::TBuffAddr& tensor, Line line);

 private:
  struct Entry {
    Buffer* buffer;
    int8_t id;
    Event event;
  };

  void RequireBuffers(Line line) const;
  Buffer& BufferOf(const AscendC::TBuffAddr& tensor, const char* call, Line line) const;
  AscendC::TBuffAddr Remove(Entry* entry, Line line);

  Route route_;
  int depth_;
  Buffer* buffers_ = nullptr;
  int count_ = 0;
  const int* owner_generation_ = nullptr;
  int generation_ = 0;
  int next_ = 0;
  int queued_ = 0;
  Entry entries_[kMaxBuffers] = {};  // Oldest first.
};

// TBuf without its template argument. Its tensors stay usable when the TPipe is gone.
class Scratch {
 public:
  explicit Scratch(AscendC::TPosition position) : position_(position) {}

  // As a queue's.
  void InitStartBufHandle(AscendC::TBufHandle first, uint8_t count, uint32_t bytes, Line line = {});
  void InitBufHandle(const void* pool, uint32_t index, AscendC::TBufHandle first, uint32_t address,
                     uint32_t bytes, Line line = {});

  // For vnpu's own code.
  AscendC::TPosition position() const { return position_; }

 protected:
  // These stop the launch if the TBuf has no memory.
  AscendC::TBuffAddr Whole(Line line) const;
  AscendC::TBuffAddr Part(uint32_t offset, int64_t bytes, Line line) const;

 private:
  AscendC::TPosition position_;
  AscendC::TBuffAddr address_;
};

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
  static constexpr TPosition srcPosition = kSource;
  static constexpr TPosition dstPosition = kDestination;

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
    Push(tensor.address_, {kFrom, kTo}, line);
    return true;
  }

  // For a caller that still holds the tensor.
  void DeQue(Line line = {}) { Pop({kSource, kDestination}, line); }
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
    tensor = kDepth == 0 ? LocalTensor<T>(Take(tensor.address_, line)) : DeQue<T>(line);
  }

  template <typename T>
  void FreeTensor(const LocalTensor<T>& tensor, Line line = {}) {
    Free(tensor.address_, line);
  }
};

template <TPosition kPosition, int32_t kDepth, auto kConfig = 0>
class TQue : public TQueBind<vnpu::ascendc::RouteThrough(kPosition).source,
                             vnpu::ascendc::RouteThrough(kPosition).destination, kDepth, kConfig> {
};

template <TPosition kSource, int32_t kDepth = 1, auto kConfig = 0>
using TSCM = TQueBind<kSource, TPosition::TSCM, kDepth, kConfig>;

template <TPosition kPosition = TPosition::LCM>
class TBuf : public vnpu::ascendc::Scratch {
  using Line = vnpu::ascendc::Line;

 public:
  TBuf() : Scratch(kPosition) {}

  template <typename T>
  LocalTensor<T> Get(Line line = {}) const {
    return LocalTensor<T>(Whole(line));
  }
  template <typename T>
  LocalTensor<T> Get(uint32_t elements, Line line = {}) const {
    return GetWithOffset<T>(elements, 0, line);
  }
  template <typename T>
  LocalTensor<T> GetWithOffset(uint32_t elements, uint32_t bytes, Line line = {}) const {
    return LocalTensor<T>(Part(bytes, vnpu::ascendc::BytesIn<T>(elements), line));
  }

  // Older kernels treat a TBuf as a queue, which then issues no flags.
  template <typename T>
  LocalTensor<T> AllocTensor(Line line = {}) const {
    return Get<T>(line);
  }
  template <typename T>
  void EnQue(const LocalTensor<T>& /*tensor*/) const {}
  template <typename T>
  LocalTensor<T> DeQue(Line line = {}) const {
    return Get<T>(line);
  }
  template <typename T>
  void FreeTensor(const LocalTensor<T>& /*tensor*/) const {}
};

}  // namespace AscendC
