// Matrix instructions and converting copies, which vnpu does not implement. They are declared so
// that a file with other scenarios compiles; reaching one stops the launch and names it.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/vector_missing.h"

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
};

namespace AscendC {

using ::QuantMode_t;

struct Nd2NzParams {
  int64_t ndNum = 0, nValue = 0, dValue = 0, srcNdMatrixStride = 0, srcDValue = 0,
          dstNzC0Stride = 0, dstNzNStride = 0, dstNzMatrixStride = 0;
};

struct LoadData2DParams {
  int64_t startIndex = 0, repeatTimes = 0, srcStride = 0, sid = 0, dstGap = 0, ifTranspose = 0,
          addrMode = 0;
};
using LoadData2dParams = LoadData2DParams;

struct LoadData2DParamsV2 {
  int64_t mStartPosition = 0, kStartPosition = 0, mStep = 0, kStep = 0, srcStride = 0,
          dstStride = 0, ifTranspose = 0, sid = 0;
};

struct LoadData2dTransposeParams {
  int64_t startIndex = 0, repeatTimes = 0, srcStride = 0, dstGap = 0, dstFracGap = 0, addrMode = 0;
};

struct MmadParams {
  int64_t m = 0, n = 0, k = 0, unitFlag = 0, cmatrixSource = 0, cmatrixInitVal = 1, isBias = 0;
};

struct FixpipeParamsV220 {
  int64_t nSize = 0, mSize = 0, srcStride = 0, dstStride = 0, reluEn = 0, quantPre = 0,
          deqScalar = 0, ndNum = 1, srcNdStride = 0, dstNdStride = 0, unitFlag = 0,
          isChannelSplit = 0;
};

enum class CO2Layout : uint8_t { NZ, ROW_MAJOR, COLUMN_MAJOR };

struct FixpipeConfig {
  CO2Layout format;
  bool isToUB = false;
};
inline constexpr FixpipeConfig CFG_NZ = {CO2Layout::NZ};
inline constexpr FixpipeConfig CFG_ROW_MAJOR = {CO2Layout::ROW_MAJOR};

template <typename... Types, typename Source, typename Parameters = LoadData2DParams>
void LoadData(vnpu::ascendc::AnyArgument to, const Source& /*from*/, const Parameters& /*how*/) {
  vnpu::ascendc::NotImplemented("LoadData", to.line);
}

template <typename... Types, typename Source, typename Parameters = LoadData2dTransposeParams>
void LoadDataWithTranspose(vnpu::ascendc::AnyArgument to, const Source& /*from*/,
                           const Parameters& /*how*/) {
  vnpu::ascendc::NotImplemented("LoadDataWithTranspose", to.line);
}

template <typename... Types, typename A, typename B, typename Next = MmadParams>
void Mmad(vnpu::ascendc::AnyArgument to, const A& /*a*/, const B& /*b*/,
          const Next& /*bias_or_how*/, const MmadParams& /*how*/ = {}) {
  vnpu::ascendc::NotImplemented("Mmad", to.line);
}

template <typename To = void, typename From = void, const FixpipeConfig& = CFG_ROW_MAJOR,
          typename Source, typename Next = FixpipeParamsV220>
void Fixpipe(vnpu::ascendc::AnyArgument to, const Source& /*from*/, const Next& /*scales_or_how*/,
             const FixpipeParamsV220& /*how*/ = {}) {
  vnpu::ascendc::NotImplemented("Fixpipe", to.line);
}

// The conversion of its first argument makes this the last choice for a short braced list.
template <typename... Types, typename Source>
void DataCopy(vnpu::ascendc::AnyArgument to, const Source& /*from*/, const Nd2NzParams& /*how*/) {
  vnpu::ascendc::NotImplemented("DataCopy with Nd2NzParams", to.line);
}

}  // namespace AscendC
