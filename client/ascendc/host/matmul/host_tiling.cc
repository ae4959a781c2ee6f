#include "vnpu/ascendc/matmul/host_tiling.h"

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>
#include <tuple>

#include "client/ascendc/host/matmul/planner.h"
#include "client/ascendc/kernel/matmul/sizes.h"
#include "vnpu/error.h"

namespace matmul_tiling {
namespace {

using vnpu::ascendc::matmul::PlanRequest;

constexpr int32_t kFailure = -1;

int32_t SetAxes(PlanRequest& request, int32_t PlanRequest::Axis::* field, int32_t m, int32_t n,
                int32_t k) {
  std::tie(request.m.*field, request.n.*field, request.k.*field) = std::tie(m, n, k);
  return 0;
}

// Changes nothing unless every size is positive.
template <typename Fields, typename... Sizes>
int32_t SetSizes(Fields fields, Sizes... sizes) {
  if (std::min({sizes...}) <= 0) return kFailure;
  fields = std::tie(sizes...);
  return 0;
}

}  // namespace

MatmulApiTilingBase::MatmulApiTilingBase(const platform_ascendc::PlatformAscendC& platform) {
  using enum platform_ascendc::CoreMemType;
  platform.GetCoreMemSize(L1, request_.memory.l1Size);
  platform.GetCoreMemSize(L0_A, request_.memory.l0ASize);
  platform.GetCoreMemSize(L0_B, request_.memory.l0BSize);
  platform.GetCoreMemSize(L0_C, request_.memory.l0CSize);
  platform.GetCoreMemSize(UB, request_.memory.ubSize);
}

int32_t MatmulApiTilingBase::SetAType(TPosition position, CubeFormat format, DataType type,
                                      bool transposed) {
  request_.a = {position, format, type, transposed};
  return 0;
}

int32_t MatmulApiTilingBase::SetBType(TPosition position, CubeFormat format, DataType type,
                                      bool transposed) {
  request_.b = {position, format, type, transposed};
  return 0;
}

int32_t MatmulApiTilingBase::SetCType(TPosition position, CubeFormat format, DataType type) {
  request_.c = {position, format, type};
  return 0;
}

int32_t MatmulApiTilingBase::SetShape(int32_t m, int32_t n, int32_t k) {
  return SetAxes(request_, &PlanRequest::Axis::size, m, n, k);
}

int32_t MatmulApiTilingBase::SetSingleShape(int32_t m, int32_t n, int32_t k) {
  return SetAxes(request_, &PlanRequest::Axis::single, m, n, k);
}

int32_t MatmulApiTilingBase::SetFixSplit(int32_t m, int32_t n, int32_t k) {
  return SetAxes(request_, &PlanRequest::Axis::base, m, n, k);
}

int32_t MatmulApiTilingBase::SetOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb) {
  TCubeTiling& to = request_.given;
  return SetSizes(std::tie(to.M, to.N, to.Ka, to.Kb), m, n, ka, kb);
}

int32_t MatmulApiTilingBase::SetALayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
  TCubeTiling& to = request_.given;
  return SetSizes(
      std::tie(to.ALayoutInfoB, to.ALayoutInfoS, to.ALayoutInfoN, to.ALayoutInfoG, to.ALayoutInfoD),
      b, s, n, g, d);
}

int32_t MatmulApiTilingBase::SetBLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
  TCubeTiling& to = request_.given;
  return SetSizes(
      std::tie(to.BLayoutInfoB, to.BLayoutInfoS, to.BLayoutInfoN, to.BLayoutInfoG, to.BLayoutInfoD),
      b, s, n, g, d);
}

int32_t MatmulApiTilingBase::SetCLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
  TCubeTiling& to = request_.given;
  return SetSizes(std::tie(to.CLayoutInfoB, to.CLayoutInfoS1, to.CLayoutInfoN, to.CLayoutInfoG,
                           to.CLayoutInfoS2),
                  b, s, n, g, d);
}

int32_t MatmulApiTilingBase::SetBatchInfoForNormal(int32_t batch_a, int32_t batch_b, int32_t m,
                                                   int32_t n, int32_t k) {
  const int32_t batches = std::max(batch_a, batch_b);
  return std::min({SetALayout(batch_a, m, 1, 1, k), SetBLayout(batch_b, n, 1, 1, k),
                   SetCLayout(batches, m, 1, 1, n), SetBatchNum(batches)});
}

int32_t MatmulApiTilingBase::SetBatchNum(int32_t batches) {
  return SetSizes(std::tie(request_.given.BatchNum), batches);
}

int32_t MatmulApiTilingBase::EnableBias(bool bias) {
  request_.given.isBias = bias ? 1 : 0;
  return 0;
}

int32_t MatmulApiTilingBase::SetSparse(bool sparse) {
  request_.sparse = sparse;
  return 0;
}

int32_t MatmulApiTilingBase::SetBufferSpace(int32_t l1, int32_t l0c, int32_t ub,
                                            int32_t bias_table) {
  if (std::min({l1, l0c, ub, bias_table}) < -1) return kFailure;
  if (l1 >= 0) request_.memory.l1Size = l1;
  if (l0c >= 0) request_.memory.l0CSize = l0c;
  if (ub >= 0) request_.memory.ubSize = ub;
  if (bias_table >= 0) request_.bias_table_bytes = bias_table;
  return 0;
}

int32_t MatmulApiTilingBase::SetTraverse(MatrixTraverse order) {
  request_.given.iterateOrder = order == MatrixTraverse::FIRSTN ? 1 : 0;
  return 0;
}

void MatmulApiTilingBase::SetMatmulConfigParams(const MatmulConfigParams& config) {
  if (config.traverse != MatrixTraverse::NOSET) SetTraverse(config.traverse);
}

int64_t MatmulApiTilingBase::GetTiling(TCubeTiling& plan) {
  try {
    plan = plan_ = MakePlan(request_);
    return 0;
  } catch (const vnpu::InvalidArgument& error) {
    fmt::print(stderr, "vnpu: note: Matmul's GetTiling returns -1: {}\n", error.what());
    plan_ = {};
    return kFailure;
  }
}

int32_t MatmulApiTilingBase::GetSingleShape(int32_t& m, int32_t& n, int32_t& k) const {
  return SetSizes(std::tie(m, n, k), plan_.singleCoreM, plan_.singleCoreN, plan_.singleCoreK);
}

int32_t MatmulApiTilingBase::GetCoreNum(int32_t& cores, int32_t& along_m, int32_t& along_n) const {
  using vnpu::ascendc::matmul::CeilDiv;
  if (plan_.usedCoreNum == 0) return kFailure;
  cores = plan_.usedCoreNum;
  along_m = static_cast<int32_t>(
      CeilDiv(request_.m.size > 0 ? request_.m.size : plan_.M, plan_.singleCoreM));
  along_n = static_cast<int32_t>(
      CeilDiv(request_.n.size > 0 ? request_.n.size : plan_.N, plan_.singleCoreN));
  return 0;
}

int32_t MultiCoreMatmulTiling::SetDim(int32_t cores) {
  return SetSizes(std::tie(request_.cores), cores);
}

int32_t MultiCoreMatmulTiling::SetAlignSplit(int32_t m, int32_t n, int32_t k) {
  return SetAxes(request_, &PlanRequest::Axis::single_unit, m, n, k);
}

int32_t MultiCoreMatmulTiling::SetSingleRange(int32_t most_m, int32_t most_n, int32_t most_k,
                                              int32_t least_m, int32_t least_n, int32_t least_k) {
  SetAxes(request_, &PlanRequest::Axis::most_single, most_m, most_n, most_k);
  return SetAxes(request_, &PlanRequest::Axis::least_single, least_m, least_n, least_k);
}

}  // namespace matmul_tiling
