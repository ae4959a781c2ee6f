#include "client/ascendc/host/matmul/planner.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <optional>
#include <vector>

#include "client/ascendc/kernel/matmul/sizes.h"
#include "vnpu/error.h"

namespace vnpu::ascendc::matmul {
namespace {

using Axis = PlanRequest::Axis;
using matmul_tiling::TPosition;

constexpr int64_t kUsualBaseM = 128;
constexpr int64_t kUsualBaseN = 256;

struct Shape {
  int64_t m, n, k;
};

DataType TypeOf(const PlanRequest::Matrix& matrix) {
  switch (matrix.type) {
    using enum matmul_tiling::DataType;
    case DT_FLOAT:
      return DataType::kFloat;
    case DT_INT32:
      return DataType::kInt32;
    case DT_FLOAT16:
      return DataType::kHalf;
    case DT_BF16:
      return DataType::kBfloat16;
    case DT_INT8:
      return DataType::kInt8;
    case DT_INT4:
      return DataType::kInt4;
    default:
      throw InvalidArgument(
          fmt::format("Matmul has no matrices of type {}", static_cast<int>(matrix.type)));
  }
}

// The side of the smallest square of whole fractals.
int64_t UnitOf(const PlanRequest::Matrix& matrix) {
  return std::max<int64_t>(kFractalRows, FractalWidth(TypeOf(matrix)));
}

int64_t UnitOfK(const PlanRequest& request) { return UnitOf(request.a) * (request.sparse ? 2 : 1); }

// The sizes that a core's part of the axis may have, the largest first.
std::vector<int64_t> PartsOf(const Axis& axis, int64_t unit, int64_t most_cores) {
  if (axis.single > 0) return {std::min(axis.single, axis.size)};
  if (axis.base > 0) unit = std::lcm<int64_t>(unit, axis.base);
  if (axis.single_unit > 0) unit = std::lcm<int64_t>(unit, axis.single_unit);
  std::vector<int64_t> parts;
  for (int64_t cores = 1; cores <= std::min(most_cores, CeilDiv(axis.size, unit)); ++cores) {
    int64_t part = RoundUp(std::max<int64_t>(CeilDiv(axis.size, cores), axis.least_single), unit);
    part = std::min<int64_t>(part, axis.size);
    if (axis.most_single > 0) part = std::min<int64_t>(part, axis.most_single);
    if (parts.empty() || parts.back() != part) parts.push_back(part);
  }
  return parts;
}

int64_t CoresFor(const PlanRequest& request, const Shape& part) {
  return CeilDiv(request.m.size, part.m) * CeilDiv(request.n.size, part.n) *
         CeilDiv(request.k.size, part.k);
}

// Roughly a core's time. Equal parts are preferred, because many kernels handle no other.
double CostOf(const PlanRequest& request, const Shape& part) {
  constexpr double kProductsPerLoad = 128;
  constexpr double kUnequalParts = 1.3;
  const bool keeps_b = part.n == request.n.base;  // One column of tiles loads B only once.
  const double loads = static_cast<double>(part.m + part.n) * kProductsPerLoad / (keeps_b ? 2 : 1);
  const bool equal =
      request.m.size % part.m == 0 && request.n.size % part.n == 0 && request.k.size % part.k == 0;
  return (static_cast<double>(part.m * part.n) + loads) * static_cast<double>(part.k) *
         (equal ? 1 : kUnequalParts);
}

Shape ChoosePart(const PlanRequest& request) {
  // A matrix in L1 is there whole.
  const auto cores_along = [&](const PlanRequest::Matrix& matrix) {
    return matrix.position == TPosition::TSCM ? 1 : request.cores;
  };
  const auto ms = PartsOf(request.m, request.a.transposed ? UnitOf(request.a) : kFractalRows,
                          cores_along(request.a));
  const auto ns = PartsOf(request.n, UnitOf(request.b), cores_along(request.b));
  const auto ks = PartsOf(request.k, UnitOfK(request), request.split_k ? request.cores : 1);
  // If the user's own sizes need more cores than there are, the kernel loops over the parts.
  Shape best{ms.front(), ns.front(), ks.front()};
  for (const int64_t k : ks) {
    for (const int64_t n : ns) {
      for (const int64_t m : ms) {
        const Shape part{m, n, k};
        if (CoresFor(request, part) > request.cores) continue;
        if (CostOf(request, part) < CostOf(request, best)) best = part;
      }
    }
  }
  return best;
}

void CheckFixed(const char* name, int64_t base, int64_t whole) {
  if (base <= 0 || (base % kFractalRows == 0 && base <= whole)) return;
  throw InvalidArgument(
      fmt::format("{} is {}; it must be a multiple of 16, and at most {}", name, base, whole));
}

int64_t L1BytesFor(const PlanRequest& request, const Shape& base) {
  return BytesFor(TypeOf(request.a), base.m * base.k) +
         BytesFor(TypeOf(request.b), base.n * base.k);
}

// The memory that `buffers` of each base block would overfill.
std::optional<const char*> Overfilled(const PlanRequest& request, const Shape& base, int buffers) {
  const matmul_tiling::PlatformInfo& room = request.memory;
  const auto exceeds = [](int64_t bytes, uint64_t size) {
    return static_cast<uint64_t>(bytes) > size;
  };
  const int64_t bias = request.given.isBias != 0 ? base.n * kSumBytes : 0;
  if (exceeds(base.m * base.n * kSumBytes, room.l0CSize)) return "L0C";
  if (bias > request.bias_table_bytes) return "the bias table";
  if (exceeds(buffers * BytesFor(TypeOf(request.a), base.m * base.k), room.l0ASize)) return "L0A";
  if (exceeds(buffers * BytesFor(TypeOf(request.b), base.n * base.k), room.l0BSize)) return "L0B";
  if (exceeds(buffers * L1BytesFor(request, base) + bias, room.l1Size)) return "L1";
  return std::nullopt;
}

// The next smaller power of two; false if the size is fixed, or cannot be smaller.
bool Shrink(int64_t& size, const Axis& axis, int64_t unit) {
  if (axis.base > 0 || size <= unit) return false;
  size = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(size - 1)));
  return true;
}

Shape ChooseBase(const PlanRequest& request, const Shape& part) {
  const Shape unit{kFractalRows, UnitOf(request.b), UnitOfK(request)};
  const Shape whole{RoundUp(part.m, unit.m), RoundUp(part.n, unit.n), RoundUp(part.k, unit.k)};
  CheckFixed("baseM", request.m.base, whole.m);
  CheckFixed("baseN", request.n.base, whole.n);
  Shape base{request.m.base > 0 ? request.m.base : std::min(whole.m, kUsualBaseM),
             request.n.base > 0 ? request.n.base : std::min(whole.n, kUsualBaseN),
             request.k.base > 0 ? RoundUp(request.k.base, unit.k) : unit.k};

  // A kernel that takes its tiles in UB needs room for what it makes of them.
  const bool c_in_ub =
      request.c.position >= TPosition::CO2 && request.c.position <= TPosition::VECCALC;
  const auto too_large = [&] {
    const auto tile = static_cast<uint64_t>(BytesFor(TypeOf(request.c), base.m * base.n));
    return Overfilled(request, base, 2) || (c_in_ub && 2 * tile > request.memory.ubSize);
  };
  while (too_large() && ((base.n >= base.m && Shrink(base.n, request.n, unit.n)) ||
                         Shrink(base.m, request.m, unit.m) || Shrink(base.n, request.n, unit.n))) {
  }
  if (request.k.base <= 0) {
    base.k = whole.k;
    while (Overfilled(request, base, 2) && Shrink(base.k, request.k, unit.k)) {
    }
  }
  if (const auto memory = Overfilled(request, base, 1)) {
    throw InvalidArgument(fmt::format("a base block of {} by {} by {} does not fit {}", base.m,
                                      base.n, base.k, *memory));
  }
  return base;
}

// SetShape and SetOrgShape each stand in for the other.
void Reconcile(const char* name, Axis& axis, int32_t& whole) {
  if (axis.size <= 0) axis.size = whole;
  if (whole <= 0) whole = axis.size;
  if (axis.size <= 0)
    throw InvalidArgument(fmt::format("neither SetShape nor SetOrgShape gave {}", name));
}

}  // namespace

TCubeTiling MakePlan(PlanRequest request) {
  TCubeTiling plan = request.given;
  Reconcile("M", request.m, plan.M);
  Reconcile("N", request.n, plan.N);
  Reconcile("K", request.k, plan.Ka);
  Reconcile("K", request.k, plan.Kb);
  const Shape part = ChoosePart(request);
  const Shape base = ChooseBase(request, part);
  const auto narrow = [](int64_t value) { return static_cast<int32_t>(value); };

  plan.usedCoreNum = narrow(std::min<int64_t>(CoresFor(request, part), request.cores));
  plan.singleCoreM = narrow(part.m);
  plan.singleCoreN = narrow(part.n);
  plan.singleCoreK = narrow(part.k);
  plan.baseM = narrow(base.m);
  plan.baseN = narrow(base.n);
  plan.baseK = narrow(base.k);
  const int buffers = Overfilled(request, base, 2) ? 1 : 2;
  plan.stepM = plan.stepN = plan.stepKa = plan.stepKb = plan.dbL0C = 1;
  plan.depthA1 = plan.depthB1 = plan.dbL0A = plan.dbL0B = buffers;
  plan.batchM = plan.batchN = plan.singleBatchM = plan.singleBatchN = 1;
  plan.shareL1Size = narrow(buffers * L1BytesFor(request, base) + plan.isBias * base.n * kSumBytes);
  plan.shareL0CSize = narrow(base.m * base.n * kSumBytes);
  return plan;
}

}  // namespace vnpu::ascendc::matmul
