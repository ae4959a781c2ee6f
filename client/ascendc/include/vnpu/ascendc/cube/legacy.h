// Names that the manual no longer lists, or never did, but that public kernels use.
#pragma once

#include <cstdint>
#include <type_traits>

#include "vnpu/ascendc/cube/fixpipe.h"
#include "vnpu/ascendc/cube/load.h"
#include "vnpu/ascendc/cube/load_3d.h"
#include "vnpu/ascendc/cube/mmad.h"

namespace AscendC {

struct QuantParams {
  QuantMode_t quantPre = NoQuant;
  uint64_t deqScalar = 0;
};

struct Nz2NdParams {
  bool nz2ndEn = false;
  uint16_t ndNum = 1;
  uint16_t srcNdStride = 0;
  uint16_t dstNdStride = 0;
  uint16_t originalNSize = 0;
};

// The forerunner of FixpipeParamsV220. It describes the result as bursts, one for each column of
// fractals. T is the type in L0C.
template <typename T = int32_t>
struct FixpipeParams {
  constexpr FixpipeParams() = default;
  constexpr FixpipeParams(uint16_t bursts, uint16_t length, uint16_t source_gap,
                          uint32_t destination_gap)
      : cburstNum(bursts), burstLen(length), srcStride(source_gap), dstStride(destination_gap) {}

  uint16_t cburstNum = 1;
  uint16_t burstLen = 1;   // In 32-byte blocks of L0C.
  uint16_t srcStride = 0;  // A gap, in fractals.
  uint32_t dstStride = 0;  // A gap in blocks, or with nz2ndEn the elements from row to row.
  QuantParams quantParams;
  bool reluEn = false;
  Nz2NdParams nz2ndParams;
  uint8_t unitFlag = 0;
};

}  // namespace AscendC

namespace vnpu::ascendc {

template <typename T>
void PostBurstFixpipe(const Operand& to, const Operand& from, const Operand& scales,
                      const AscendC::FixpipeParams<T>& how, Line line) {
  constexpr int kSide = 16;
  constexpr int kBlocksInRow = 2;
  const AscendC::Nz2NdParams& nd = how.nz2ndParams;
  const int rows = how.burstLen / kBlocksInRow;
  const int written_blocks = how.burstLen * SizeOf(to.type) / SizeOf(from.type);
  const AscendC::FixpipeParamsV220 params(
      nd.nz2ndEn ? nd.originalNSize : how.cburstNum * kSide, rows,
      ((rows + kSide - 1) / kSide + how.srcStride) * kSide,
      how.dstStride + (nd.nz2ndEn ? 0 : written_blocks), how.reluEn, how.quantParams.quantPre,
      how.quantParams.deqScalar, nd.ndNum, nd.srcNdStride, nd.dstNdStride, how.unitFlag);
  PostFixpipe(to, from, scales, params,
              nd.nz2ndEn ? AscendC::CO2Layout::ROW_MAJOR : AscendC::CO2Layout::NZ, line);
}

}  // namespace vnpu::ascendc

namespace AscendC {

template <typename T, typename U>
void Fixpipe(const GlobalTensor<T>& to, const LocalTensor<U>& from, const FixpipeParams<U>& how,
             vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostBurstFixpipe(to.operand(line), from.operand(), {}, how, line);
}

template <typename T, typename U, typename S>
void Fixpipe(const GlobalTensor<T>& to, const LocalTensor<U>& from, const LocalTensor<S>& scales,
             const FixpipeParams<U>& how, vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostBurstFixpipe(to.operand(line), from.operand(), scales.operand(), how, line);
}

template <typename T, typename U>
void Fixpipe(const LocalTensor<T>& to, const LocalTensor<U>& from, const FixpipeParams<U>& how,
             vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostBurstFixpipe(to.operand(), from.operand(), {}, how, line);
}

template <typename T, typename U, typename S>
void Fixpipe(const LocalTensor<T>& to, const LocalTensor<U>& from, const LocalTensor<S>& scales,
             const FixpipeParams<U>& how, vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostBurstFixpipe(to.operand(), from.operand(), scales.operand(), how, line);
}

// Other names for documented calls.

template <typename T, typename U, typename S>
void MmadImpl(const LocalTensor<T>& c, const LocalTensor<U>& a, const LocalTensor<S>& b,
              const MmadParams& how, vnpu::ascendc::Line line = {}) {
  Mmad(c, a, b, how, line);
}

template <typename T, typename Source, typename Params>
void LoadDataImpl(const LocalTensor<T>& to, const Source& from, const Params& how,
                  vnpu::ascendc::Line line = {}) {
  LoadData(to, from, how, line);
}

template <typename T>
void SetFixPipeConfigImpl(const LocalTensor<T>& scales, bool clear_unit_flags = false,
                          vnpu::ascendc::Line line = {}) {
  SetFixPipeConfig(scales, clear_unit_flags, line);
}

// From the lowest bits up, 16 each: the three arguments of SetFixpipeNz2ndFlag.
inline void SetNdParaImpl(uint64_t bits) {
  SetFixpipeNz2ndFlag(bits & 0xffff, bits >> 16 & 0xffff, bits >> 32 & 0xffff);
}

inline void Load3DSetFMatrixCal(uint16_t height, uint16_t width, const uint8_t pads[PAD_SIZE]) {
  SetFmatrix(height, width, pads, FmatrixMode::FMATRIX_LEFT);
}

// The elements in a row of a fractal.
template <typename T>
constexpr int32_t AuxGetC0Size() {
  return vnpu::ascendc::ElementsIn<T>(32);
}

// The type in which L0C sums products of T.
template <typename T>
struct GetMmDstType {
  using Type = std::conditional_t<sizeof(T) == 1, int32_t, float>;
};

}  // namespace AscendC
