#include "client/ascendc/kernel/matmul/describe.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <utility>

#include "client/ascendc/kernel/kernel_core.h"
#include "common/isa/names.h"

namespace vnpu::ascendc::matmul {
namespace {

using enum DataType;

template <typename... Values>
[[noreturn]] void Refuse(Line line, fmt::format_string<Values...> why, Values&&... values) {
  Fault(FindingKind::kBadArgument, "Matmul: " + fmt::format(why, std::forward<Values>(values)...),
        line);
}

void CheckConfig(const Traits& traits, Line line) {
  const MatmulConfig& config = traits.constants.cfg;
  const std::pair<bool, const char*> missing[] = {
      {config.intraBlockPartSum, "Matmul with intraBlockPartSum"},
      {config.enableRelu, "Matmul with enableRelu"},
      {config.isCO1Shared, "Matmul with isCO1Shared"},
      {config.enableStaticPadZeros, "Matmul with enableStaticPadZeros"},
      {config.bmmOutMode != BatchOutMode::SINGLE_BATCH, "Matmul with bmmOutMode"},
      {traits.a.element != traits.b.element, "Matmul of an A and a B of different types"}};
  for (const auto& [used, what] : missing) {
    if (used) NotImplemented(what, line);
  }
}

void CheckPlan(const Product& product, Line line) {
  const auto& [m, n, k] = product.base;
  if (std::min({m, n, k}) <= 0) {
    Refuse(line, "the base block is {} by {} by {}; was the object given its tiling?", m, n, k);
  }
  if (std::min({product.size.m, product.size.n, product.size.k}) <= 0) {
    Refuse(line, "the core's shape is {} by {} by {}; each size must be positive", product.size.m,
           product.size.n, product.size.k);
  }
  if (m % kFractalRows != 0 || n % kFractalRows != 0) {
    Refuse(line, "baseM is {} and baseN {}; each must be a multiple of 16", m, n);
  }
  const DataType type = product.a.data.type;
  const std::pair<Memory, int64_t> needs[] = {{Memory::L0A, BytesFor(type, m * k)},
                                              {Memory::L0B, BytesFor(type, n * k)},
                                              {Memory::L0C, BytesFor(kFloat, m * n)}};
  for (const auto& [memory, bytes] : needs) {
    const int64_t room = KernelCore::Current().chip().BytesOf(memory, CoreKind::kAic);
    if (bytes > room) {
      Refuse(line, "a base block of {} by {} by {} needs {} bytes of {}, which has {}", m, n, k,
             bytes, Name(memory), room);
    }
  }
}

// `outer` is its m or n, and `depth` its k.
Matrix MatrixOf(const Input& input, const MatrixType& type, bool along_k, int64_t outer,
                int64_t depth, Line line) {
  const bool plain = type.format == CubeFormat::ND || type.format == CubeFormat::ND_ALIGN ||
                     type.format == CubeFormat::VECTOR || type.format == CubeFormat::SCALAR;
  if (!plain && type.format != CubeFormat::NZ)
    NotImplemented("Matmul of a matrix that is neither ND nor NZ", line);
  if (plain && input.place.operand.memory == Memory::L1)
    NotImplemented("Matmul of a matrix in L1 that is not NZ", line);
  Matrix matrix{.data = input.place.operand,
                .address = input.place.address,
                .scalar = input.scalar,
                .nz = !plain,
                .along_k = along_k};
  matrix.data.type = type.element;
  matrix.stride = plain ? (along_k ? depth : outer) : WholeFractals(along_k ? outer : depth);
  return matrix;
}

bool NeedsScale(const Traits& traits) {
  const bool integers = traits.a.element == kInt8 || traits.a.element == kInt4;
  return SizeOf(traits.c.element) == 1 || (integers && traits.c.element == kHalf);
}

// The axes B, S, N, G and D of an operand of a batched product.
struct Axes {
  int64_t b, s, n, g, d;
};

struct BatchPlace {
  int64_t offset;
  int64_t stride;  // 0 if each matrix stands alone.
};

BatchPlace PlaceOf(LayoutMode layout, const Axes& axes, int64_t index, int64_t elements,
                   Line line) {
  if (layout != LayoutMode::BSNGD && layout != LayoutMode::SBNGD) return {index * elements, 0};
  const int64_t heads = axes.n * axes.g;
  if (heads <= 0)
    Refuse(line, "the tiling has no axes for this layout; call SetALayout and its kin");
  if (layout == LayoutMode::SBNGD) return {index * axes.d, axes.b * heads * axes.d};
  return {(index / heads * axes.s * heads + index % heads) * axes.d, heads * axes.d};
}

void MoveToBatch(Matrix& matrix, LayoutMode layout, const Axes& axes, int64_t index, int64_t outer,
                 int64_t depth, int64_t given_stride, Line line) {
  const auto [rows, columns] = matrix.along_k ? std::pair(outer, depth) : std::pair(depth, outer);
  const int64_t elements =
      matrix.nz ? WholeFractals(rows) * RoundUp(columns, FractalWidth(matrix.data.type))
                : rows * columns;
  BatchPlace place = PlaceOf(layout, axes, index, elements, line);
  if (given_stride != 0) place.offset = index * given_stride;
  matrix.data = Skip(matrix.data, place.offset);
  matrix.address += BytesFor(matrix.data.type, place.offset);
  matrix.stride = place.stride != 0 ? place.stride : matrix.nz ? WholeFractals(rows) : columns;
}

}  // namespace

Product ProductOf(const Object& object, Line line) {
  const Traits& traits = object.traits();
  const Settings& settings = object.settings();
  const TCubeTiling& plan = settings.plan;
  const auto& [a, b] = settings.inputs;
  CheckConfig(traits, line);
  if (!a.given || !b.given) Refuse(line, "SetTensor{} was not called", a.given ? 'B' : 'A');
  if (traits.b.sparse && (!IsGiven(settings.indices) || !b.transposed)) {
    Refuse(line, "a sparse B must be transposed, and needs SetSparseIndex");
  }
  const bool scaled = NeedsScale(traits);
  if (scaled && !settings.has_scale && !IsGiven(settings.scales)) {
    Refuse(line, "from {} to {} needs SetQuantScalar or SetQuantVector", Name(traits.a.element),
           Name(traits.c.element));
  }

  const Extent size{plan.singleCoreM, plan.singleCoreN, plan.singleCoreK};
  const bool a_along_k = !a.transposed || traits.a.format == CubeFormat::VECTOR;
  const int64_t kb = (b.local ? size.k : plan.Kb) / (traits.b.sparse ? 2 : 1);
  const Product product{
      .a = MatrixOf(a, traits.a, a_along_k, a.local ? size.m : plan.M, a.local ? size.k : plan.Ka,
                    line),
      .b = MatrixOf(b, traits.b, b.transposed, b.local ? size.n : plan.N, kb, line),
      .bias = plan.isBias != 0 && traits.constants.cfg.enableSetBias ? settings.bias : Operand(),
      .scales = scaled ? settings.scales : Operand(),
      .indices = settings.indices,
      .index_rows = WholeFractals(plan.N),
      .scale = settings.scale,
      .size = size,
      .base = {plan.baseM, plan.baseN, plan.baseK},
      .user_info = settings.user_info,
      .user_data = settings.user_data,
      .hf32 = settings.hf32 && traits.a.element == kFloat ? Hf32::kTiesToEven : Hf32::kOff,
      .triangle = traits.triangle,
      .n_first = plan.iterateOrder == 1,
      .partial_output = traits.constants.cfg.isPartialOutput};
  CheckPlan(product, line);
  if (IsGiven(settings.bias) && !IsGiven(product.bias)) {
    Refuse(line, "SetBias was called, but the tiling's isBias is 0, or enableSetBias is false");
  }
  return product;
}

Target TargetOf(const Object& object, const Place& c, uint8_t atomic, Line line) {
  constexpr Atomic kAtomics[] = {Atomic::kNone, Atomic::kAdd, Atomic::kMax, Atomic::kMin};
  if (atomic >= std::size(kAtomics)) Refuse(line, "enAtomic is {}; it must be 0 to 3", atomic);
  const Traits& traits = object.traits();
  const Settings& settings = object.settings();
  const TCubeTiling& plan = settings.plan;
  Target target{.data = c.operand, .address = c.address, .atomic = kAtomics[atomic]};
  target.data.type = traits.c.element;
  if (traits.c.format == CubeFormat::NZ) {
    target.form = traits.constants.cfg.isEnableChannelSplit ? Target::Form::kSplitFractals
                                                            : Target::Form::kFractals;
  } else if (traits.c.format == CubeFormat::ND_ALIGN) {
    target.form = Target::Form::kPaddedRows;
  } else if (traits.c.format != CubeFormat::ND) {
    NotImplemented("Matmul with a C that is none of ND, ND_ALIGN and NZ", line);
  }
  target.stride =
      target.StrideOf(c.operand.memory == Memory::GM
                          ? Extent{plan.M, settings.c_stride != 0 ? settings.c_stride : plan.N}
                          : Extent{plan.singleCoreM, plan.singleCoreN});
  return target;
}

MultiplyAll BatchOf(const Object& object, const Batches& batches, int64_t index, const Target& c,
                    bool c_alone, Line line) {
  const Traits& traits = object.traits();
  const TCubeTiling& plan = object.settings().plan;
  const int64_t count = std::max(batches.a, batches.b);
  if (std::min(batches.a, batches.b) <= 0 || count % batches.a != 0 || count % batches.b != 0) {
    Refuse(line, "batchA is {} and batchB {}; one must be a multiple of the other", batches.a,
           batches.b);
  }
  if (plan.CLayoutInfoG == 1 && std::max(plan.ALayoutInfoG, plan.BLayoutInfoG) > 1) {
    NotImplemented("IterateBatch that sums over the axis G", line);
  }
  Product product = ProductOf(object, line);
  const auto [m, n, k] = product.size;
  MoveToBatch(product.a, traits.a.layout,
              {plan.ALayoutInfoB, plan.ALayoutInfoS, plan.ALayoutInfoN, plan.ALayoutInfoG,
               plan.ALayoutInfoD},
              index / (count / batches.a), m, k, batches.stride_a, line);
  MoveToBatch(product.b, traits.b.layout,
              {plan.BLayoutInfoB, plan.BLayoutInfoS, plan.BLayoutInfoN, plan.BLayoutInfoG,
               plan.BLayoutInfoD},
              index / (count / batches.b), n, k, batches.stride_b, line);
  if (traits.constants.cfg.isBiasBatch) product.bias = Skip(product.bias, index * n);

  const BatchPlace place = PlaceOf(c_alone ? LayoutMode::NORMAL : traits.c.layout,
                                   {plan.CLayoutInfoB, plan.CLayoutInfoS1, plan.CLayoutInfoN,
                                    plan.CLayoutInfoG, plan.CLayoutInfoS2},
                                   index, c.ElementsOf(product.size), line);
  Target target = c.Skipped(place.offset);
  target.stride = place.stride != 0 ? place.stride : c.StrideOf(product.size);
  return {product, target};
}

}  // namespace vnpu::ascendc::matmul
