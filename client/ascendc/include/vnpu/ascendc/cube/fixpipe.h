// The two calls that move results out of L0C, and the registers that configure them.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/tensor.h"

// Those that start with V take a scale for each column.
enum QuantMode_t : uint8_t {
  NoQuant,
  F322F16,
  F322BF16,
  DEQF16,
  VDEQF16,
  QF322B8_PRE,
  VQF322B8_PRE,
  REQ8,
  VREQ8,
  // Only the 950 has the rest. They are declared so that a source with a branch for it compiles.
  QF322F16_PRE,
  VQF322F16_PRE,
  QF322BF16_PRE,
  VQF322BF16_PRE,
  QF322F32_PRE,
  VQF322F32_PRE,
  QS322BF16_PRE,
  VQS322BF16_PRE,
  QF322FP8_PRE,
  VQF322FP8_PRE,
  QF322HIF8_PRE,
  VQF322HIF8_PRE,
};

namespace AscendC {

using ::QuantMode_t;

enum class CO2Layout : uint8_t { NZ, ROW_MAJOR, COLUMN_MAJOR };

struct FixpipeConfig {
  CO2Layout format;
  bool isToUB = false;
};
inline constexpr FixpipeConfig CFG_NZ = {CO2Layout::NZ};
inline constexpr FixpipeConfig CFG_ROW_MAJOR = {CO2Layout::ROW_MAJOR};

struct FixpipeParamsV220 {
  constexpr FixpipeParamsV220() = default;
  constexpr FixpipeParamsV220(uint16_t n, uint16_t m, uint16_t source_stride,
                              uint32_t destination_stride, bool relu,
                              QuantMode_t conversion = NoQuant, uint64_t scale = 0,
                              uint16_t matrices = 1, uint16_t source_matrix_stride = 0,
                              uint16_t destination_matrix_stride = 0, uint8_t unit_flag = 0)
      : nSize(n),
        mSize(m),
        srcStride(source_stride),
        dstStride(destination_stride),
        reluEn(relu),
        quantPre(conversion),
        deqScalar(scale),
        ndNum(matrices),
        srcNdStride(source_matrix_stride),
        dstNdStride(destination_matrix_stride),
        unitFlag(unit_flag) {}

  uint16_t nSize = 0;
  uint16_t mSize = 0;
  uint16_t srcStride = 0;
  uint32_t dstStride = 0;
  bool reluEn = false;
  QuantMode_t quantPre = NoQuant;
  uint64_t deqScalar = 0;
  uint16_t ndNum = 1;
  uint16_t srcNdStride = 0;  // In fractals of 1,024 bytes.
  uint16_t dstNdStride = 0;  // In elements.
  uint8_t unitFlag = 0;
  bool isChannelSplit = false;
};

// The scales and the number of matrices come from their registers.
struct DataCopyCO12DstParams {
  constexpr DataCopyCO12DstParams() = default;
  constexpr DataCopyCO12DstParams(uint16_t n, uint16_t m, uint32_t destination_stride,
                                  uint16_t source_stride, QuantMode_t conversion, uint8_t relu,
                                  bool channel_split, bool row_major)
      : nSize(n),
        mSize(m),
        dstStride(destination_stride),
        srcStride(source_stride),
        quantPre(conversion),
        reluPre(relu),
        channelSplit(channel_split),
        nz2ndEn(row_major) {}

  uint8_t sid = 0;
  uint16_t nSize = 0;
  uint16_t mSize = 0;
  uint32_t dstStride = 0;
  uint16_t srcStride = 0;
  uint8_t unitFlag = 0;
  QuantMode_t quantPre = NoQuant;
  uint8_t reluPre = 0;
  bool channelSplit = false;
  bool nz2ndEn = false;
  // Only the 310B has these.
  uint8_t clipReluPre = 0;
  uint8_t eltWiseOp = 0;
};

void SetFixpipeNz2ndFlag(uint16_t matrices, uint16_t source_stride, uint16_t destination_stride);
void SetFixpipePreQuantFlag(uint64_t scale);

}  // namespace AscendC

namespace vnpu::ascendc {

// Without `scales`, a conversion that needs them takes those of SetFixpipeScales.
void PostFixpipe(const Operand& to, const Operand& from, const Operand& scales,
                 const AscendC::FixpipeParamsV220& how, AscendC::CO2Layout layout, Line line);
void PostFixpipe(const Operand& to, const Operand& from, const AscendC::DataCopyCO12DstParams& how,
                 Line line);
// Keeps the old ones unless `scales` is in the Fixpipe buffer.
void SetFixpipeScales(const Operand& scales, bool clear_unit_flags, Line line);

}  // namespace vnpu::ascendc

namespace AscendC {

template <typename T, typename U, const FixpipeConfig& kConfig = CFG_ROW_MAJOR>
void Fixpipe(const GlobalTensor<T>& to, const LocalTensor<U>& from, const FixpipeParamsV220& how,
             vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostFixpipe(to.operand(line), from.operand(), {}, how, kConfig.format, line);
}

template <typename T, typename U, const FixpipeConfig& kConfig = CFG_ROW_MAJOR,
          typename S = uint64_t>
void Fixpipe(const GlobalTensor<T>& to, const LocalTensor<U>& from, const LocalTensor<S>& scales,
             const FixpipeParamsV220& how, vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostFixpipe(to.operand(line), from.operand(), scales.operand(), how,
                             kConfig.format, line);
}

template <typename T, typename U, const FixpipeConfig& kConfig = CFG_ROW_MAJOR>
void Fixpipe(const LocalTensor<T>& to, const LocalTensor<U>& from, const FixpipeParamsV220& how,
             vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostFixpipe(to.operand(), from.operand(), {}, how, kConfig.format, line);
}

template <typename T, typename U, const FixpipeConfig& kConfig = CFG_ROW_MAJOR,
          typename S = uint64_t>
void Fixpipe(const LocalTensor<T>& to, const LocalTensor<U>& from, const LocalTensor<S>& scales,
             const FixpipeParamsV220& how, vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostFixpipe(to.operand(), from.operand(), scales.operand(), how, kConfig.format,
                             line);
}

template <typename T, typename U>
void DataCopy(const GlobalTensor<T>& to, const LocalTensor<U>& from,
              const DataCopyCO12DstParams& how, vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostFixpipe(to.operand(line), from.operand(), how, line);
}

template <typename T, typename U>
void DataCopy(const LocalTensor<T>& to, const LocalTensor<U>& from,
              const DataCopyCO12DstParams& how, vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostFixpipe(to.operand(), from.operand(), how, line);
}

template <typename T>
void SetFixPipeConfig(const LocalTensor<T>& /*reserved*/, const LocalTensor<T>& scales,
                      bool clear_unit_flags = false, vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::SetFixpipeScales(scales.operand(), clear_unit_flags, line);
}

template <typename T, bool kForRelu = false>
void SetFixPipeConfig(const LocalTensor<T>& scales, bool clear_unit_flags = false,
                      vnpu::ascendc::Line line = {}) {
  if (kForRelu) vnpu::ascendc::NotImplemented("SetFixPipeConfig with setRelu", line);
  vnpu::ascendc::SetFixpipeScales(scales.operand(), clear_unit_flags, line);
}

}  // namespace AscendC
