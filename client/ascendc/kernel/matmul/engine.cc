// Each memory has one buffer, and a pipe waits for it just before it refills it: there is no timing
// that a second buffer could improve.
#include "client/ascendc/kernel/matmul/engine.h"

#include <fmt/core.h>

#include <algorithm>

#include "client/ascendc/kernel/kernel_core.h"
#include "client/ascendc/kernel/matmul/blocks.h"
#include "client/ascendc/kernel/post_arguments.h"
#include "common/isa/names.h"
#include "vnpu/ascendc/pipe.h"

namespace vnpu::ascendc::matmul {
namespace {

using enum DataType;

// Where each of the library's buffers starts in its part of L1.
constexpr int64_t kA = 0;
constexpr int64_t kB = 64 << 10;
constexpr int64_t kIndices = 128 << 10;
constexpr int64_t kBias = 144 << 10;
constexpr int64_t kScales = 145 << 10;

Operand InL1(int64_t buffer, DataType type) {
  return {.offset = BytesOf(Memory::L1) - kOwnL1Bytes + buffer, .memory = Memory::L1, .type = type};
}

DataType SumOf(DataType input) { return input == kInt8 || input == kInt4 ? kInt32 : kFloat; }

// B is transposed in whole squares, which for narrow types are several fractals wide.
int64_t PaddedN(const Product& product, int64_t n) {
  return product.b.along_k ? WholeFractals(n) : RoundUp(n, SquareSide(product.b.data.type));
}

// At the top of L0C, away from what a TPipe hands out.
Operand OwnSums(const Product& product, const Tile& tile) {
  const int64_t bytes = WholeFractals(tile.size.m) * PaddedN(product, tile.size.n) * kSumBytes;
  return {.offset = std::max<int64_t>(BytesOf(Memory::L0C) - bytes, 0),
          .memory = Memory::L0C,
          .type = SumOf(product.a.data.type)};
}

AscendC::LocalTensor<int8_t> TensorAt(AscendC::TPosition position, const Operand& operand) {
  return {position, static_cast<uint32_t>(operand.offset),
          static_cast<uint32_t>(BytesOf(operand.memory) - operand.offset)};
}

const void* PointerTo(uintptr_t address) {
  return reinterpret_cast<const void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

class Engine {
 public:
  Engine(const Product& product, const Callbacks& callbacks, Line line)
      : product_(product), callbacks_(callbacks), line_(line) {}

  void Multiply(const Tile& tile, const Operand& sums, bool accumulate) const {
    const int64_t end = tile.start.k + tile.size.k;
    for (Tile step = tile; step.start.k < end; step.start.k += product_.base.k) {
      step.size.k = std::min(product_.base.k, end - step.start.k);
      const bool first = step.start.k == tile.start.k;
      const bool with_bias = IsGiven(product_.bias) && step.start.k == 0 && !accumulate;
      LoadOperands(step, with_bias);
      if (first) PostHandoff(Event::FIX_M, line_);
      Mmad(step.size, IsGiven(sums) ? sums : OwnSums(product_, tile), accumulate || !first,
           with_bias);
    }
  }

  void Store(const Tile& tile, const Target& whole) const {
    const Target to = whole.sequential ? whole : whole.Skipped(whole.OffsetOf(tile.start));
    const int64_t stride = to.sequential ? to.StrideOf(tile.size) : to.stride;
    const int64_t n = std::min(RoundUp(tile.size.n, to.Unit()), WholeFractals(tile.size.n));
    const bool to_gm = to.data.memory == Memory::GM;
    const Atomic ambient = to_gm ? KernelCore::Current().registers.atomic : Atomic::kNone;
    const FixpipeArguments move{
        .m = tile.size.m,
        .n = n,
        .source_stride = WholeFractals(tile.size.m),
        .destination_stride =
            to.nz() ? BytesFor(to.data.type, stride * to.Unit()) / kBlock : stride,
        .nz = to.nz(),
        .channel_split = to.form == Target::Form::kSplitFractals,
        .atomic = to.atomic != Atomic::kNone ? to.atomic : ambient};
    const Operand scales = FetchScales(tile);
    PostHandoff(Event::M_FIX, line_);
    if (callbacks_.c != nullptr) return CallBackToStore(tile, to, move, scales);
    PostWith(CubeOp::kFixpipe, {to.data, OwnSums(product_, tile), scales}, move, line_,
             product_.scale);
  }

  void MultiplyAll(Target to) const {
    for (int64_t i = 0; i < product_.CountTiles(); ++i) {
      const Tile tile = product_.TileAt(i);
      if (!product_.Computes(tile)) continue;
      Multiply(tile, {}, false);
      Store(tile, to);
      if (to.sequential) to = to.Skipped(to.ElementsOf(tile.size));
    }
  }

 private:
  bool sparse() const { return IsGiven(product_.indices); }

  static Block BlockOf(const Matrix& matrix, int64_t first, int64_t count, int64_t first_k,
                       int64_t depth) {
    return matrix.along_k ? Block{first, first_k, count, depth}
                          : Block{first_k, first, depth, count};
  }

  Fractals FetchA(const Tile& step, const Block& block) const {
    const Operand buffer = InL1(kA, product_.a.data.type);
    if (callbacks_.a == nullptr) return Fetch(product_.a, block, buffer, line_);
    CallBackToFetch(callbacks_.a, TensorAt(AscendC::TPosition::A1, buffer), product_.a,
                    step.start.m / product_.base.m, step.start.k / product_.base.k, step.size.m,
                    step.size.k);
    return {buffer, WholeFractals(block.rows)};
  }

  Fractals FetchB(const Tile& step, const Block& block) const {
    const Operand buffer = InL1(kB, product_.b.data.type);
    if (callbacks_.b == nullptr) return Fetch(product_.b, block, buffer, line_);
    CallBackToFetch(callbacks_.b, TensorAt(AscendC::TPosition::B1, buffer), product_.b,
                    step.start.k / product_.base.k, step.start.n / product_.base.n, step.size.k,
                    step.size.n);
    return {buffer,
            RoundUp(block.rows, product_.b.along_k ? kFractalRows : SquareSide(buffer.type))};
  }

  void CallBackToFetch(CopyIn copy, const AscendC::LocalTensor<int8_t>& to, const Matrix& from,
                       int64_t row, int64_t column, int64_t rows, int64_t columns) const {
    copy(to, PointerTo(from.address), static_cast<int>(row), static_cast<int>(column),
         static_cast<int>(rows), static_cast<int>(columns), product_.user_info, product_.user_data);
  }

  void LoadOperands(const Tile& step, bool with_bias) const {
    const auto& [start, size] = step;
    const int64_t packing = sparse() ? 2 : 1;  // A sparse B holds two of each four elements.
    const Block a = BlockOf(product_.a, start.m, size.m, start.k, size.k);
    const Block b = BlockOf(product_.b, start.n, size.n, start.k / packing, size.k / packing);
    const Operand indices = InL1(kIndices, kUint8);
    Operand bias = Skip(product_.bias, start.n);

    PostHandoff(Event::MTE1_MTE2, line_);
    const Fractals a_in_l1 = FetchA(step, a);
    const Fractals b_in_l1 = FetchB(step, b);
    if (sparse()) FetchIndices(indices, product_, b, line_);
    if (with_bias && bias.memory == Memory::GM) {
      FetchRow(InL1(kBias, bias.type), bias, size.n, PaddedN(product_, size.n), line_);
      bias = InL1(kBias, bias.type);
    }
    PostHandoff(Event::MTE2_MTE1, line_);

    PostHandoff(Event::M_MTE1, line_);
    const int64_t depth = RoundUp(size.k, packing * FractalWidth(product_.a.data.type));
    Load(Memory::L0A, a_in_l1, a, product_.a.along_k, {WholeFractals(size.m), depth}, line_);
    if (sparse()) {
      const int64_t fractals = CeilDiv(b.rows, kFractalRows) * CeilDiv(b.columns, kBlock);
      PostWith(CubeOp::kLoadDataWithSparse,
               {{.memory = Memory::L0B, .type = kInt8}, b_in_l1.data, indices},
               LoadSparseArguments{fractals}, line_);
    } else {
      Load(Memory::L0B, b_in_l1, b, product_.b.along_k, {PaddedN(product_, size.n), depth}, line_);
    }
    if (with_bias) LoadBias(bias, MmadN(size.n));
    PostHandoff(Event::MTE1_M, line_);
  }

  int64_t MmadN(int64_t n) const {
    return PaddedN(product_, n) > WholeFractals(n) ? PaddedN(product_, n) : n;
  }

  void LoadBias(const Operand& from, int64_t n) const {
    const Operand to{.memory = Memory::BT, .type = SumOf(product_.a.data.type)};
    if (from.type == kHalf) {
      return PostWith(CubeOp::kLoadBias, {to, from}, LoadBiasArguments{WholeFractals(n)}, line_);
    }
    if (from.type != to.type) {
      Fault(FindingKind::kBadArgument,
            fmt::format("Matmul: a product of {} takes no bias of {}", Name(product_.a.data.type),
                        Name(from.type)),
            line_);
    }
    Instruction copy = Instruction::Of(Kind::kCopy, Atomic::kNone);
    copy.repeat = 1;
    copy.count = WholeFractals(n) * kSumBytes;
    copy.operands[0] = to;
    copy.operands[1] = from;
    Post(copy, line_);
  }

  void Mmad(const Extent& size, const Operand& sums, bool accumulate, bool with_bias) const {
    const DataType type = product_.a.data.type;
    PostWith(CubeOp::kMmad,
             {sums,
              {.memory = Memory::L0A, .type = type},
              {.memory = Memory::L0B, .type = product_.b.data.type},
              {.memory = with_bias ? Memory::BT : Memory::kNone, .type = sums.type}},
             MmadArguments{.m = std::max<int64_t>(size.m, 2),  // One row would mean another layout.
                           .n = MmadN(size.n),
                           .k = size.k,
                           .accumulate = accumulate || with_bias,
                           .align_k = type == kFloat && !product_.a.along_k,
                           .hf32 = product_.hf32,
                           .sparse = sparse()},
             line_);
  }

  Operand FetchScales(const Tile& tile) const {
    if (!IsGiven(product_.scales)) return {};
    const Operand scales = Skip(product_.scales, tile.start.n);
    if (scales.memory != Memory::GM) return scales;
    PostHandoff(Event::FIX_MTE2, line_);
    FetchRow(InL1(kScales, kUint64), scales, tile.size.n, WholeFractals(tile.size.n), line_);
    PostHandoff(Event::MTE2_FIX, line_);
    return InL1(kScales, kUint64);
  }

  void CallBackToStore(const Tile& tile, const Target& to, const FixpipeArguments& move,
                       const Operand& scales) const {
    constexpr int64_t kBlocksInRow = kResultRowBytes / kBlock;
    const AscendC::DataCopyOutParams how{
        .cBurstNum = static_cast<uint16_t>(CeilDiv(move.n, kFractalRows)),
        .burstLen = static_cast<uint16_t>(move.m * kBlocksInRow),
        .srcStride = static_cast<uint16_t>((move.source_stride - move.m) * kBlocksInRow),
        .dstStride = static_cast<uint32_t>(move.destination_stride),
        .oriNSize = static_cast<uint16_t>(tile.size.n),
        .quantScalar = product_.scale,
        .cbufWorkspaceAddr = static_cast<uint64_t>(scales.offset)};
    callbacks_.c(PointerTo(to.address), TensorAt(AscendC::TPosition::CO1, OwnSums(product_, tile)),
                 &how, product_.user_info, product_.user_data);
  }

  const Product& product_;
  const Callbacks& callbacks_;
  const Line line_;
};

}  // namespace

void Perform(const Work& work, const Callbacks& callbacks, Line line) {
  const auto engine = [&](const auto& step) { return Engine(step.product, callbacks, line); };
  if (const auto* tile = std::get_if<Multiply>(&work)) {
    engine(*tile).Multiply(tile->tile, tile->sums, tile->accumulate);
  } else if (const auto* store = std::get_if<Store>(&work)) {
    engine(*store).Store(store->tile, store->target);
  } else if (const auto* all = std::get_if<MultiplyAll>(&work)) {
    engine(*all).MultiplyAll(all->target);
  } else if (const auto* copy = std::get_if<Instruction>(&work)) {
    Post(*copy, line);
  }
}

}  // namespace vnpu::ascendc::matmul
