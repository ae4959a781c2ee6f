// Matmul's configuration templates. docs/matmul.md says which options change only speed.
#pragma once

#include <cstdint>

enum class BatchMode : uint8_t {
  NONE,
  BATCH_LESS_THAN_L1,
  BATCH_LARGE_THAN_L1,
  SINGLE_LARGE_THAN_L1,
};
enum class BatchOutMode : uint8_t { SINGLE_BATCH, MULTI_BATCH, DYNAMIC };
enum class IterateOrder : uint8_t { ORDER_M, ORDER_N, UNDEF };
enum class ScheduleType : uint8_t { INNER_PRODUCT, OUTER_PRODUCT };
enum class MatmulConfigMode : uint8_t {
  CONFIG_NORM,
  CONFIG_MDL,
  CONFIG_SPECIALMDL,
  CONFIG_IBSHARE
};
enum IterateMode : uint8_t {
  ITERATE_MODE_NORMAL = 1,
  ITERATE_MODE_ALL = 2,
  ITERATE_MODE_BATCH = 4,
  ITERATE_MODE_N_BATCH = 8,
  ITERATE_MODE_DEFAULT = 255,
};

// Kernels fill it in by position, so the fields keep the manual's order.
struct MatmulConfig {  // NOLINT(clang-analyzer-optin.performance.Padding)
  bool doNorm = false;
  bool doBasicBlock = false;
  bool doMultiDataLoad = false;
  uint32_t basicM = 0;
  uint32_t basicN = 0;
  uint32_t basicK = 0;
  bool intrinsicsCheck = false;
  bool isNBatch = false;
  bool enVecND2NZ = false;
  bool doSpecialBasicBlock = false;
  uint32_t doMTE2Preload = 0;
  uint32_t singleCoreM = 0;
  uint32_t singleCoreN = 0;
  uint32_t singleCoreK = 0;
  uint32_t stepM = 0;
  uint32_t stepN = 0;
  uint32_t baseMN = 0;
  uint32_t singleCoreMN = 0;
  bool enUnitFlag = true;
  bool isPerTensor = false;
  bool hasAntiQuantOffset = false;
  bool doIBShareNorm = false;
  bool doSpecialMDL = false;
  bool enableInit = true;
  BatchMode batchMode = BatchMode::NONE;
  bool enableEnd = true;
  bool enableGetTensorC = true;
  bool enableSetOrgShape = true;
  bool enableSetBias = true;
  bool enableSetTail = true;
  bool enableQuantVector = true;
  bool enableSetDefineData = true;
  uint8_t iterateMode = ITERATE_MODE_DEFAULT;
  bool enableReuse = true;
  bool enableUBReuse = true;
  bool enableL1CacheUB = false;
  bool intraBlockPartSum = false;
  IterateOrder iterateOrder = IterateOrder::UNDEF;
  ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;
  bool enableDoubleCache = false;
  bool isBiasBatch = true;
  bool enableStaticPadZeros = false;
  bool isPartialOutput = false;
  bool enableMixDualMaster = false;
  bool isA2B2Shared = false;
  bool isEnableChannelSplit = false;
  bool enableKdimReorderLoad = false;
  bool isCO1Shared = false;
  uint32_t sharedCO1BufferSize = 64 << 10;
  BatchOutMode bmmOutMode = BatchOutMode::SINGLE_BATCH;
  bool enableL1BankConflictOptimise = false;
  bool enableRelu = false;
};

constexpr MatmulConfig GetNormalConfig(bool long_rows = false, bool n_batch = false,
                                       bool vector_nd_to_nz = false,
                                       BatchMode batch_mode = BatchMode::BATCH_LESS_THAN_L1,
                                       bool reuse = true, IterateOrder order = IterateOrder::UNDEF,
                                       ScheduleType schedule = ScheduleType::INNER_PRODUCT,
                                       bool unit_flag = true, bool dual_master = false,
                                       BatchOutMode batch_output = BatchOutMode::SINGLE_BATCH) {
  MatmulConfig config;
  config.doNorm = true;
  config.intrinsicsCheck = long_rows;
  config.isNBatch = n_batch;
  config.enVecND2NZ = vector_nd_to_nz;
  config.batchMode = batch_mode;
  config.enableReuse = reuse;
  config.iterateOrder = order;
  config.scheduleType = schedule;
  config.enUnitFlag = unit_flag;
  config.enableMixDualMaster = dual_master;
  config.bmmOutMode = batch_output;
  return config;
}

constexpr MatmulConfig GetMDLConfig(bool long_rows = false, bool n_batch = false,
                                    uint32_t preload = 0, bool vector_nd_to_nz = false,
                                    bool per_tensor = false, bool anti_quant_offset = false,
                                    bool unit_flag = false, bool reuse = true, bool reuse_ub = true,
                                    bool cache_ub = false, bool dual_master = false,
                                    bool reorder_k = false) {
  MatmulConfig config =
      GetNormalConfig(long_rows, n_batch, vector_nd_to_nz, BatchMode::NONE, reuse);
  config.doNorm = false;
  config.doMultiDataLoad = true;
  config.doMTE2Preload = preload;
  config.isPerTensor = per_tensor;
  config.hasAntiQuantOffset = anti_quant_offset;
  config.enUnitFlag = unit_flag;
  config.enableUBReuse = reuse_ub;
  config.enableL1CacheUB = cache_ub;
  config.enableMixDualMaster = dual_master;
  config.enableKdimReorderLoad = reorder_k;
  return config;
}

constexpr MatmulConfig GetSpecialMDLConfig(bool long_rows = false, bool n_batch = false,
                                           uint32_t preload = 0, bool vector_nd_to_nz = false,
                                           bool per_tensor = false,
                                           bool anti_quant_offset = false) {
  MatmulConfig config =
      GetMDLConfig(long_rows, n_batch, preload, vector_nd_to_nz, per_tensor, anti_quant_offset);
  config.doMultiDataLoad = false;
  config.doSpecialMDL = true;
  return config;
}

constexpr MatmulConfig GetBasicConfig(uint32_t m, uint32_t n, uint32_t k, bool long_rows = false,
                                      bool n_batch = false,
                                      BatchMode batch_mode = BatchMode::BATCH_LESS_THAN_L1) {
  MatmulConfig config = GetNormalConfig(long_rows, n_batch, false, batch_mode);
  config.doNorm = false;
  config.doBasicBlock = true;
  config.basicM = m;
  config.basicN = n;
  config.basicK = k;
  return config;
}

constexpr MatmulConfig GetIBShareNormConfig(bool long_rows = false, bool n_batch = false,
                                            bool vector_nd_to_nz = false,
                                            BatchMode batch_mode = BatchMode::BATCH_LESS_THAN_L1,
                                            bool double_cache = false, bool unit_flag = true) {
  MatmulConfig config = GetNormalConfig(long_rows, n_batch, vector_nd_to_nz, batch_mode);
  config.doNorm = false;
  config.doIBShareNorm = true;
  config.enableDoubleCache = double_cache;
  config.enUnitFlag = unit_flag;
  return config;
}

inline constexpr MatmulConfig CFG_NORM = GetNormalConfig();
inline constexpr MatmulConfig CFG_MDL = GetMDLConfig();
inline constexpr MatmulConfig CFG_IBSHARE_NORM = GetIBShareNormConfig();
inline constexpr MatmulConfig MM_CFG_BB = GetBasicConfig(128, 128, 128);

// The parts that GetMMConfig takes, in any order.

struct MatmulShapeParams {
  constexpr void ApplyTo(MatmulConfig& config) const {
    config.singleCoreM = singleCoreM;
    config.singleCoreN = singleCoreN;
    config.singleCoreK = singleCoreK;
    config.basicM = basicM;
    config.basicN = basicN;
    config.basicK = basicK;
  }

  uint32_t singleCoreM = 0, singleCoreN = 0, singleCoreK = 0, basicM = 0, basicN = 0, basicK = 0;
};

struct MatmulQuantParams {
  constexpr void ApplyTo(MatmulConfig& config) const {
    config.isPerTensor = isPerTensor;
    config.hasAntiQuantOffset = hasAntiQuantOffset;
  }

  bool isPerTensor = false;
  bool hasAntiQuantOffset = false;
};

struct MatmulBatchParams {
  constexpr void ApplyTo(MatmulConfig& config) const {
    config.isNBatch = isNBatch;
    config.batchMode = batchMode;
    config.isBiasBatch = isBiasBatch;
    config.bmmOutMode = bmmOutMode;
  }

  bool isNBatch = false;
  BatchMode batchMode = BatchMode::NONE;
  bool isBiasBatch = true;
  BatchOutMode bmmOutMode = BatchOutMode::SINGLE_BATCH;
};

struct MatmulFuncParams {
  constexpr void ApplyTo(MatmulConfig& config) const {
    config.intrinsicsCheck = intrinsicsLimit;
    config.enVecND2NZ = enVecND2NZ;
    config.enableDoubleCache = enableDoubleCache;
    config.enableL1CacheUB = enableL1CacheUB;
    config.doMTE2Preload = doMTE2Preload;
    config.iterateOrder = iterateOrder;
    config.scheduleType = scheduleType;
    config.enableReuse = enableReuse;
    config.enableUBReuse = enableUBReuse;
    config.isPartialOutput = isPartialOutput;
    config.isA2B2Shared = isA2B2Shared;
    config.isEnableChannelSplit = isEnableChannelSplit;
    config.enableKdimReorderLoad = enableKdimReorderLoad;
    config.enableL1BankConflictOptimise = enableL1BankConflictOptimise;
  }

  bool intrinsicsLimit = false;
  bool enVecND2NZ = false;
  bool enableDoubleCache = false;
  bool enableL1CacheUB = false;
  uint32_t doMTE2Preload = 0;
  IterateOrder iterateOrder = IterateOrder::UNDEF;
  ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;
  bool enableReuse = true;
  bool enableUBReuse = true;
  bool isPartialOutput = false;
  bool isA2B2Shared = false;
  bool isEnableChannelSplit = false;
  bool enableKdimReorderLoad = false;
  bool enableL1BankConflictOptimise = false;
};

template <MatmulConfigMode kMode, typename... Parts>
constexpr MatmulConfig GetMMConfig(const Parts&... parts) {
  constexpr MatmulConfig kTemplates[] = {CFG_NORM, CFG_MDL, GetSpecialMDLConfig(),
                                         CFG_IBSHARE_NORM};
  MatmulConfig config = kTemplates[static_cast<int>(kMode)];
  (parts.ApplyTo(config), ...);
  return config;
}

// A plan that is fixed at compile time. A field that is -1 comes from the TCubeTiling.
struct MatmulApiStaticTiling {
  int32_t usedCoreNum = -1, M = -1, N = -1, Ka = -1, Kb = -1;
  int32_t singleCoreM = -1, singleCoreN = -1, singleCoreK = -1, baseM = -1, baseN = -1, baseK = -1;
  int32_t depthA1 = -1, depthB1 = -1, stepM = -1, stepN = -1, stepKa = -1, stepKb = -1;
  int32_t isBias = -1, transLength = -1, iterateOrder = -1, dbL0A = -1, dbL0B = -1, dbL0C = -1;
  int32_t shareMode = -1, shareL1Size = -1, shareL0CSize = -1, shareUbSize = -1;
  int32_t batchM = -1, batchN = -1, singleBatchM = -1, singleBatchN = -1, mxTypePara = -1;
  MatmulConfig cfg = CFG_NORM;
};

namespace AscendC {

using ::BatchMode, ::BatchOutMode, ::IterateMode, ::IterateOrder, ::ScheduleType;
using ::CFG_IBSHARE_NORM, ::CFG_MDL, ::CFG_NORM, ::MM_CFG_BB;
using ::GetBasicConfig, ::GetIBShareNormConfig, ::GetMDLConfig, ::GetMMConfig, ::GetNormalConfig;
using ::GetSpecialMDLConfig, ::MatmulApiStaticTiling, ::MatmulConfig, ::MatmulConfigMode;
using ::MatmulBatchParams, ::MatmulFuncParams, ::MatmulQuantParams, ::MatmulShapeParams;

namespace Impl {
inline constexpr int32_t L1_SIZE = 512 << 10;
inline constexpr int32_t QUEUE_DEPTH = 1;
}  // namespace Impl

template <typename A, typename B, typename C, typename Bias>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig& config,
                                                   int32_t /*l1_bytes*/ = Impl::L1_SIZE) {
  const auto given = [](uint32_t size) { return size == 0 ? -1 : static_cast<int32_t>(size); };
  MatmulApiStaticTiling plan;
  plan.cfg = config;
  plan.singleCoreM = given(config.singleCoreM);
  plan.singleCoreN = given(config.singleCoreN);
  plan.singleCoreK = given(config.singleCoreK);
  plan.baseM = given(config.basicM);
  plan.baseN = given(config.basicN);
  plan.baseK = given(config.basicK);
  if (config.singleCoreM == 0) return plan;
  plan.depthA1 = plan.depthB1 = plan.stepM = plan.stepN = plan.stepKa = plan.stepKb = 1;
  plan.dbL0A = plan.dbL0B = plan.dbL0C = 1;
  plan.isBias = config.enableSetBias ? 1 : 0;
  plan.iterateOrder = 0;
  return plan;
}

}  // namespace AscendC

using AscendC::GetMatmulApiTiling;
