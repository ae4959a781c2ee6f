// The Matmul classes: typed calls over matmul::Object.
#pragma once

#include <cstdint>
#include <type_traits>

#include "vnpu/ascendc/matmul/object.h"
#include "vnpu/ascendc/system.h"

namespace vnpu::ascendc::matmul {

constexpr MatmulApiStaticTiling ConstantsOf(const MatmulApiStaticTiling& plan) { return plan; }
constexpr MatmulApiStaticTiling ConstantsOf(const MatmulConfig& config) {
  MatmulApiStaticTiling plan;
  plan.cfg = config;
  return plan;
}

constexpr Completion CompletionOf(bool sync, bool awaited) {
  if (sync) return Completion::kSync;
  return awaited ? Completion::kAwaitedLater : Completion::kNeverAwaited;
}

// What MatmulImpl and MatmulClient share.
template <typename A, typename B, typename C, typename Bias, const auto& kConfig, typename Copies,
          typename Policy, bool kCubeOnly>
class Typed : public Object {
  static_assert(std::is_same_v<typename Policy::Self, Policy>,
                "vnpu does not implement a MatmulPolicy of the kernel's own");

  template <typename T>
  using Global = AscendC::GlobalTensor<T>;
  template <typename T>
  using Local = AscendC::LocalTensor<T>;

 public:
  using SrcAT = typename A::T;
  using SrcBT = typename B::T;
  using DstT = typename C::T;
  using BiasT = typename Bias::T;

  Typed() : Object(kTraits) {}

  void SetTensorA(const Global<SrcAT>& a, bool transposed = false, Line line = {}) {
    SetInput(Side::kA, {a, line}, transposed, line);
  }
  void SetTensorA(const Local<SrcAT>& a, bool transposed = false, Line line = {}) {
    SetInput(Side::kA, a, transposed, line);
  }
  void SetTensorA(SrcAT value) { SetScalarInput(Side::kA, BitsOf(value)); }
  void SetTensorB(const Global<SrcBT>& b, bool transposed = false, Line line = {}) {
    SetInput(Side::kB, {b, line}, transposed, line);
  }
  void SetTensorB(const Local<SrcBT>& b, bool transposed = false, Line line = {}) {
    SetInput(Side::kB, b, transposed, line);
  }
  void SetTensorB(SrcBT value) { SetScalarInput(Side::kB, BitsOf(value)); }
  void SetBias(const Global<BiasT>& bias, Line line = {}) { SetBiasAt({bias, line}, line); }
  void SetBias(const Local<BiasT>& bias, Line line = {}) { SetBiasAt(bias, line); }
  void SetQuantVector(const Global<uint64_t>& scales, Line line = {}) {
    SetScalesAt({scales, line}, line);
  }
  void SetQuantVector(const Local<uint64_t>& scales, Line line = {}) { SetScalesAt(scales, line); }
  void SetSparseIndex(const Global<uint8_t>& indices, Line line = {}) {
    settings_.indices = indices.operand(line);
  }

  template <typename T>
  void SetWorkspace(const Global<T>& workspace, Line line = {}) {
    settings_.workspace = {workspace.template ReinterpretCast<DstT>(), line};
  }
  template <typename T>
  void SetWorkspace(const T* workspace, int /*size*/, Line line = {}) {
    SetWorkspace(GlobalAt(reinterpret_cast<uintptr_t>(workspace)), line);
  }
  // The A2 converts layouts without UB.
  void SetLocalWorkspace(const Local<uint8_t>& /*scratch*/) {}
  // Tells the vendor's library which part of L1 to use; ours knows.
  void SetSubBlockIdx(uint8_t index) { sub_block_ = index; }
  uint8_t GetSubBlockIdx() const { return sub_block_ < 0 ? AscendC::GetSubBlockIdx() : sub_block_; }

  template <bool kSync = true>
  bool Iterate(bool accumulate = false, Line line = {}) {
    return NextTile(kSync, accumulate, {}, line);
  }
  template <bool kSync = true, typename T>
  bool Iterate(bool accumulate, const Local<T>& sums, Line line = {}) {
    return NextTile(kSync, accumulate, sums.operand(), line);
  }

  template <bool kSync = true>
  void GetTensorC(const Local<DstT>& c, uint8_t atomic = 0, bool sequential = false,
                  Line line = {}) {
    TakeTile(c, kSync, atomic, sequential, line);
  }
  template <bool kSync = true>
  void GetTensorC(const Global<DstT>& c, uint8_t atomic = 0, bool sequential = false,
                  Line line = {}) {
    TakeTile({c, line}, kSync, atomic, sequential, line);
  }
  template <bool kSync = true>
  void GetTensorC(const Global<DstT>& gm, const Local<DstT>& local, uint8_t atomic = 0,
                  bool sequential = false, Line line = {}) {
    if (!kSync) NotImplemented("an asynchronous GetTensorC into both GM and UB", line);
    TakeTile({gm, line}, true, atomic, sequential, line);
    TakeTile(local, true, 0, sequential, line);
  }
  template <bool kSync = true>
  Global<DstT> GetTensorC(uint8_t /*atomic*/ = 0, bool /*sequential*/ = false, Line line = {}) {
    return GlobalAt(TakeResult({}, line));
  }
  void AsyncGetTensorC(const Local<DstT>& c, Line line = {}) {
    GetTensorC<false>(c, 0, true, line);
  }

  template <bool kSync = true>
  void IterateAll(const Global<DstT>& c, uint8_t atomic = 0, bool sequential = false,
                  bool awaited = false, bool fake = false, Line line = {}) {
    ComputeAll({c, line}, atomic, sequential, CompletionOf(kSync, awaited), fake, line);
  }
  template <bool kSync = true>
  void IterateAll(const Local<DstT>& c, uint8_t atomic = 0, Line line = {}) {
    ComputeAll(c, atomic, false, CompletionOf(kSync, false), false, line);
  }

 protected:
  static Global<DstT> GlobalAt(uintptr_t address) {
    Global<DstT> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<DstT*>(address));  // NOLINT(performance-no-int-to-ptr)
    return tensor;
  }

 private:
  static constexpr Traits kTraits = {MatrixType::Of<A>(),
                                     MatrixType::Of<B>(),
                                     MatrixType::Of<C>(),
                                     ConstantsOf(kConfig),
                                     Copies::kCallbacks,
                                     Policy::kTriangle,
                                     kCubeOnly};

  int sub_block_ = -1;
};

}  // namespace vnpu::ascendc::matmul

namespace AscendC {

// Rounds up. The manual does not list it, but kernels count on it arriving with Matmul.
template <typename T>
constexpr T Align(T value, T unit) {
  return unit == 0 ? value : (value + unit - 1) / unit * unit;
}

// Runs on the cube core that calls it.
template <typename A, typename B, typename C, typename Bias = C, const auto& MM_CFG = CFG_NORM,
          typename Copies = MatmulCallBackFunc<>, MATMUL_POLICY_DEFAULT_OF(MatmulPolicy)>
class MatmulImpl : public vnpu::ascendc::matmul::Typed<A, B, C, Bias, MM_CFG, Copies,
                                                       MATMUL_POLICY<MM_CFG>, true> {
 public:
  void SetBatchNum(int32_t a, int32_t b) { batches_ = {a, b}; }
  void IterateBatch(const vnpu::ascendc::matmul::Place& c, bool accumulate, uint8_t atomic,
                    bool /*sequential*/, uint32_t stride_a = 0, uint32_t stride_b = 0,
                    uint32_t /*stride_c*/ = 0, vnpu::ascendc::Line line = {}) {
    this->ComputeBatches(c, {batches_.a, batches_.b, stride_a, stride_b}, atomic, accumulate,
                         vnpu::ascendc::matmul::Completion::kSync, line);
  }

 private:
  vnpu::ascendc::matmul::Batches batches_ = {0, 0};  // 0: as the plan says.
};

// Is called on a vector core, and hands its work to the block's cube core.
template <typename A, typename B, typename C, typename Bias = C, const auto& MM_CFG = CFG_NORM,
          typename Copies = MatmulCallBackFunc<>, MATMUL_POLICY_DEFAULT_OF(MatmulPolicy)>
class MatmulClient : public vnpu::ascendc::matmul::Typed<A, B, C, Bias, MM_CFG, Copies,
                                                         MATMUL_POLICY<MM_CFG>, false> {
  using Line = vnpu::ascendc::Line;
  using Result = typename C::T;

 public:
  template <bool kSync = true, bool kAwaited = false>
  void IterateBatch(const vnpu::ascendc::matmul::Place& c, uint32_t a, uint32_t b,
                    bool /*sequential*/, uint32_t stride_a = 0, uint32_t stride_b = 0,
                    uint32_t /*stride_c*/ = 0, bool accumulate = false, uint8_t atomic = 0,
                    Line line = {}) {
    this->ComputeBatches(c, {a, b, stride_a, stride_b}, atomic, accumulate,
                         vnpu::ascendc::matmul::CompletionOf(kSync, kAwaited), line);
  }
  template <bool kSync = true, bool kAwaited = false>
  void IterateNBatch(uint32_t loops, uint32_t a, uint32_t b, bool /*sequential*/,
                     uint32_t stride_a = 0, uint32_t stride_b = 0, uint32_t /*stride_c*/ = 0,
                     Line line = {}) {
    this->ComputeBatchesInWorkspace({a, b, stride_a, stride_b}, loops,
                                    vnpu::ascendc::matmul::CompletionOf(kSync, kAwaited), line);
  }

  template <bool kSync = true>
  GlobalTensor<Result> GetBatchTensorC(uint32_t /*a*/, uint32_t /*b*/, bool /*sequential*/ = false,
                                       Line line = {}) {
    return this->GlobalAt(this->TakeResult({}, line));
  }
  template <bool kSync = true>
  void GetBatchTensorC(const LocalTensor<Result>& c, uint32_t /*a*/, uint32_t /*b*/,
                       bool /*sequential*/ = false, Line line = {}) {
    this->TakeResult(c, line);
  }
  template <bool kSync = true>
  GlobalTensor<Result> GetBatchC(uint32_t a, uint32_t b, bool sequential = false, Line line = {}) {
    return GetBatchTensorC(a, b, sequential, line);
  }
  template <bool kSync = true>
  void GetBatchC(const LocalTensor<Result>& c, uint32_t a, uint32_t b, bool sequential = false,
                 Line line = {}) {
    GetBatchTensorC(c, a, b, sequential, line);
  }
};

template <typename A, typename B, typename C, typename Bias = C, const auto& MM_CFG = CFG_NORM,
          typename Copies = MatmulCallBackFunc<>, MATMUL_POLICY_DEFAULT_OF(MatmulPolicy)>
#ifdef ASCENDC_CUBE_ONLY
using Matmul = MatmulImpl<A, B, C, Bias, MM_CFG, Copies, MATMUL_POLICY>;
#else
using Matmul = MatmulClient<A, B, C, Bias, MM_CFG, Copies, MATMUL_POLICY>;
#endif

}  // namespace AscendC

namespace matmul = AscendC;

// The compiler looks for the variables' names, to choose the cores of a kernel that states none.
#ifdef ASCENDC_CUBE_ONLY
#define REGIST_MATMUL_OBJ(pipe, workspace, ...)                  \
  {                                                              \
    ::vnpu::ascendc::matmul::Registration vnpu_matmul_cube_only; \
    vnpu_matmul_cube_only.Add(__VA_ARGS__);                      \
  }                                                              \
  static_assert(true)
#else
#define REGIST_MATMUL_OBJ(pipe, workspace, ...)            \
  ::vnpu::ascendc::matmul::Registration vnpu_matmul_mixed; \
  if (vnpu_matmul_mixed.Add(__VA_ARGS__).Start(workspace)) return
#endif
