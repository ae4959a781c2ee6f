// The host's planners for Matmul. A plan is legal and fits the chip; it need not be the vendor's.
#pragma once

#include <cstdint>
#include <iostream>  // Hosts count on it arriving with this header.

#include "graph/types.h"  // Frees the names of the types from their macros.
#include "tiling/platform/platform_ascendc.h"
#include "vnpu/ascendc/matmul/cube_tiling.h"

namespace matmul_tiling {

enum class DataType : uint8_t {
  DT_FLOAT = 0,
  DT_FLOAT16 = 1,
  DT_INT8 = 2,
  DT_INT32 = 3,
  DT_UINT8 = 4,
  DT_INT16 = 6,
  DT_UINT16 = 7,
  DT_UINT32 = 8,
  DT_INT64 = 9,
  DT_UINT64 = 10,
  DT_DOUBLE = 11,
  DT_BOOL = 12,
  DT_BF16 = 27,
  DT_BFLOAT16 = DT_BF16,
  DT_UNDEFINED = 28,
  DT_INT4 = 29,
  DT_MAX,
};
enum class TPosition : uint8_t {
  GM,
  A1,
  A2,
  B1,
  B2,
  C1,
  C2,
  CO1,
  CO2,
  VECIN,
  VECOUT,
  VECCALC,
  LCM = VECCALC,
  SPM,
  SHM = SPM,
  TSCM,
  MAX
};
enum class CubeFormat : uint8_t { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR };
enum class MatrixTraverse : uint8_t { NOSET, FIRSTM, FIRSTN };
enum class MatrixMadType : uint8_t { NORMAL, HF32 };
enum class DequantType : uint8_t { SCALAR, TENSOR };
enum class ScheduleType : uint8_t { INNER_PRODUCT, OUTER_PRODUCT, N_BUFFER_33 };

struct PlatformInfo {
  platform_ascendc::SocVersion socVersion;
  uint64_t l1Size = 0;
  uint64_t l0CSize = 0;
  uint64_t ubSize = 0;
  uint64_t l0ASize = 0;
  uint64_t l0BSize = 0;
};

struct MatmulConfigParams {
  MatmulConfigParams(int32_t type = 1, bool cache_ub = false,
                     ScheduleType schedule = ScheduleType::INNER_PRODUCT,
                     MatrixTraverse order = MatrixTraverse::NOSET, bool vector_nd_to_nz = false)
      : mmConfigType(type),
        enableL1CacheUB(cache_ub),
        scheduleType(schedule),
        traverse(order),
        enVecND2NZ(vector_nd_to_nz) {}

  int32_t mmConfigType;
  bool enableL1CacheUB;
  ScheduleType scheduleType;
  MatrixTraverse traverse;
  bool enVecND2NZ;
};

struct SysTilingTempBufSize {
  int32_t ubSize = 0;
  int32_t l1Size = 0;
  int32_t l0cSize = 0;
};

}  // namespace matmul_tiling

namespace vnpu::ascendc::matmul {

// What a planner has been told. A size below 1 is not set.
struct PlanRequest {
  struct Matrix {
    matmul_tiling::TPosition position = matmul_tiling::TPosition::GM;
    matmul_tiling::CubeFormat format = matmul_tiling::CubeFormat::ND;
    matmul_tiling::DataType type = matmul_tiling::DataType::DT_FLOAT16;
    bool transposed = false;
  };
  struct Axis {
    int32_t size = -1;
    int32_t single = -1;
    int32_t least_single = -1;
    int32_t most_single = -1;
    int32_t single_unit = -1;
    int32_t base = -1;
  };

  Matrix a, b, c;
  Axis m, n, k;
  TCubeTiling given;  // The fields that a plan only passes on.
  matmul_tiling::PlatformInfo memory = {};
  int32_t bias_table_bytes = 1024;
  int32_t cores = 1;
  bool split_k = false;
  bool sparse = false;
};

}  // namespace vnpu::ascendc::matmul

namespace matmul_tiling {

// Calls that return a number return 0, or -1 if they fail.
class MatmulApiTilingBase {
 public:
  MatmulApiTilingBase()
      : MatmulApiTilingBase(*platform_ascendc::PlatformAscendCManager::GetInstance()) {}
  explicit MatmulApiTilingBase(const platform_ascendc::PlatformAscendC& platform);
  explicit MatmulApiTilingBase(const PlatformInfo& platform) { request_.memory = platform; }

  int32_t SetAType(TPosition position, CubeFormat format, DataType type, bool transposed = false);
  int32_t SetBType(TPosition position, CubeFormat format, DataType type, bool transposed = false);
  int32_t SetCType(TPosition position, CubeFormat format, DataType type);
  int32_t SetShape(int32_t m, int32_t n, int32_t k);
  int32_t SetOrgShape(int32_t m, int32_t n, int32_t k) { return SetOrgShape(m, n, k, k); }
  int32_t SetOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb);
  int32_t SetSingleShape(int32_t m = -1, int32_t n = -1, int32_t k = -1);
  int32_t SetFixSplit(int32_t m = -1, int32_t n = -1, int32_t k = -1);
  int32_t SetALayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d);
  int32_t SetBLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d);
  int32_t SetCLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d);
  int32_t SetBatchInfoForNormal(int32_t batch_a, int32_t batch_b, int32_t m, int32_t n, int32_t k);
  int32_t SetBatchNum(int32_t batches);
  int32_t EnableBias(bool bias = false);
  int32_t SetBias(bool bias = false) { return EnableBias(bias); }
  int32_t SetSparse(bool sparse = false);
  int32_t SetBufferSpace(int32_t l1 = -1, int32_t l0c = -1, int32_t ub = -1,
                         int32_t bias_table = -1);
  int32_t SetTraverse(MatrixTraverse order);
  void SetMatmulConfigParams(const MatmulConfigParams& config);
  void SetMatmulConfigParams(int32_t type = 1, bool cache_ub = false,
                             ScheduleType schedule = ScheduleType::INNER_PRODUCT,
                             MatrixTraverse order = MatrixTraverse::NOSET,
                             bool vector_nd_to_nz = false) {
    SetMatmulConfigParams({type, cache_ub, schedule, order, vector_nd_to_nz});
  }

  // Every plan has room for any bias and any scales, and the manual calls the others reserved.
  int32_t SetBiasType(TPosition /*position*/, CubeFormat /*format*/, DataType /*type*/) {
    return 0;
  }
  int32_t SetDequantType(DequantType /*type*/) { return 0; }
  int32_t SetMadType(MatrixMadType /*type*/) { return 0; }
  int32_t SetDoubleBuffer(bool /*a*/, bool /*b*/, bool /*c*/, bool /*bias*/, bool /*to_nz*/ = true,
                          bool /*to_nd*/ = true) {
    return 0;
  }
  int32_t SetSplitRange(int32_t /*most_m*/ = -1, int32_t /*most_n*/ = -1, int32_t /*most_k*/ = -1,
                        int32_t /*least_m*/ = -1, int32_t /*least_n*/ = -1,
                        int32_t /*least_k*/ = -1) {
    return 0;
  }
  bool EnableL1BankConflictOptimise() const { return false; }

  // Says on stderr why it fails.
  int64_t GetTiling(TCubeTiling& plan);
  int32_t GetBaseM() const { return plan_.baseM; }
  int32_t GetBaseN() const { return plan_.baseN; }
  int32_t GetBaseK() const { return plan_.baseK; }
  int32_t GetSingleShape(int32_t& m, int32_t& n, int32_t& k) const;
  int32_t GetCoreNum(int32_t& cores, int32_t& along_m, int32_t& along_n) const;

 protected:
  vnpu::ascendc::matmul::PlanRequest request_;

 private:
  TCubeTiling plan_;
};

class MatmulApiTiling : public MatmulApiTilingBase {
 public:
  using MatmulApiTilingBase::MatmulApiTilingBase;
};

class MultiCoreMatmulTiling : public MatmulApiTilingBase {
 public:
  using MatmulApiTilingBase::MatmulApiTilingBase;

  int32_t SetDim(int32_t cores);
  int32_t SetAlignSplit(int32_t m, int32_t n, int32_t k);
  int32_t SetSingleRange(int32_t most_m = -1, int32_t most_n = -1, int32_t most_k = -1,
                         int32_t least_m = -1, int32_t least_n = -1, int32_t least_k = -1);
  void EnableMultiCoreSplitK(bool split) { request_.split_k = split; }
  void SetSplitK(bool split) { EnableMultiCoreSplitK(split); }
};

class BatchMatmulTiling : public MatmulApiTilingBase {
 public:
  using MatmulApiTilingBase::MatmulApiTilingBase;

  int32_t GetCoreNum(int32_t& cores, int32_t& along_m, int32_t& along_n, int32_t& batch_cores_m,
                     int32_t& batch_cores_n) const {
    batch_cores_m = batch_cores_n = 1;
    return MatmulApiTilingBase::GetCoreNum(cores, along_m, along_n);
  }
};

}  // namespace matmul_tiling

inline int32_t MatmulGetTmpBufSize(const TCubeTiling& plan,
                                   matmul_tiling::SysTilingTempBufSize& sizes) {
  sizes = {plan.shareUbSize, plan.shareL1Size, plan.shareL0CSize};
  return 0;
}
inline constexpr auto& MatmulGetTmpBufSizeV2 = MatmulGetTmpBufSize;
inline constexpr auto& MultiCoreMatmulGetTmpBufSize = MatmulGetTmpBufSize;
inline constexpr auto& MultiCoreMatmulGetTmpBufSizeV2 = MatmulGetTmpBufSize;
inline constexpr auto& BatchMatmulGetTmpBufSize = MatmulGetTmpBufSize;
inline constexpr auto& BatchMatmulGetTmpBufSizeV2 = MatmulGetTmpBufSize;
