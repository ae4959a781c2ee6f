// The cube's instructions that only place bytes: NdToNz, Fill, LoadBias and LoadDataWithSparse.
#include <algorithm>
#include <cstring>

#include "server/compute/cube/fractal.h"
#include "server/compute/family.h"
#include "server/compute/floats.h"

namespace vnpu::compute {
namespace {

// An int4 matrix is described in bytes.
bool PrepareNdToNz(Plan& plan) {
  const auto matrix = plan.arguments<NdToNzArguments>();
  const int size = SizeOf(plan.TypeOf(0));
  const int64_t row_bytes = matrix.columns * size;
  plan.Write(0, Footprint{kBlockBytes,
                          {matrix.rows, matrix.row_stride * kBlockBytes},
                          {CeilDiv(row_bytes, kBlockBytes), matrix.column_stride * kBlockBytes}});
  plan.Read(1, Footprint{row_bytes, {matrix.rows, matrix.source_stride * size}});
  return plan.CheckSameType(1, 0);
}

uint64_t ExecuteNdToNz(const Run& run) {
  const Footprint to = run.plan.uses[0].footprints[0];
  const Footprint from = run.plan.uses[1].footprints[0];
  const int64_t whole = from.bytes / kBlockBytes;
  for (int64_t row = 0; row < from.inner.count; ++row) {
    const std::byte* source = run.AddressOf(1) + row * from.inner.stride;
    std::byte* block = run.AddressOf(0) + row * to.inner.stride;
    PrefetchAfter(source, from.bytes, from.inner.stride, from.inner.count - row);
    for (int64_t i = 0; i < whole; ++i) {
      // In two steps, since the compiler inlines no memmove.
      std::byte moved[kBlockBytes];
      std::memcpy(moved, source + i * kBlockBytes, kBlockBytes);
      std::memcpy(block + i * to.outer.stride, moved, kBlockBytes);
    }
    if (whole == to.outer.count) continue;
    std::byte last[kBlockBytes] = {};
    std::memcpy(last, source + whole * kBlockBytes, from.bytes % kBlockBytes);
    std::memcpy(block + whole * to.outer.stride, last, kBlockBytes);
  }
  return 0;
}

bool PrepareFill(Plan& plan) {
  const auto fill = plan.arguments<FillArguments>();
  const int unit = plan.MemoryOf(0) == Memory::L1 ? kBlockBytes : kFractalBytes;
  plan.Write(0, Footprint{fill.length * unit, {fill.pieces, (fill.length + fill.gap) * unit}});
  return true;
}

uint64_t ExecuteFill(const Run& run) {
  const Footprint& to = run.plan.uses[0].footprints[0];
  const auto block = Broadcast(run.plan.instruction.scalar, run.plan.TypeOf(0));
  to.ForEachPiece([&](int64_t piece) {
    for (int64_t at = piece; at < piece + to.bytes; at += kBlockBytes) {
      std::memcpy(run.AddressOf(0) + at, block.data(), kBlockBytes);
    }
  });
  return 0;
}

bool PrepareBias(Plan& plan) {
  const int64_t count = plan.arguments<LoadBiasArguments>().count;
  plan.Write(0, Footprint{count * SizeOf(DataType::kFloat)});
  plan.Read(1, Footprint{count * SizeOf(DataType::kHalf)});
  return plan.CheckType(1, {DataType::kHalf});
}

uint64_t ExecuteBias(const Run& run) {
  const int64_t count = run.plan.arguments<LoadBiasArguments>().count;
  for (int64_t i = 0; i < count; ++i) {
    uint16_t half = 0;
    std::memcpy(&half, run.AddressOf(1) + i * sizeof(half), sizeof(half));
    const float value = HalfToFloat(half);
    std::memcpy(run.AddressOf(0) + i * sizeof(value), &value, sizeof(value));
  }
  return 0;
}

// The indices are kept outside L0B. Only Mmad reads them, so L0B's footprint covers their races.
bool PrepareSparse(Plan& plan) {
  const int64_t bytes = plan.arguments<LoadSparseArguments>().count * kFractalBytes;
  plan.Write(0, Footprint{bytes});
  plan.Read(1, Footprint{bytes});
  plan.Read(2, Footprint{bytes / kBytesPerIndexByte});
  return plan.CheckSameType(1, 0) && plan.CheckType(2, {DataType::kUint8});
}

uint64_t ExecuteSparse(const Run& run) {
  const int64_t bytes = run.plan.uses[0].footprints[0].bytes;
  std::memmove(run.AddressOf(0), run.AddressOf(1), bytes);
  std::vector<std::byte>& indices = run.registers.sparse_indices;
  indices.resize(run.buffers[0].size() / kBytesPerIndexByte);
  std::memcpy(&indices[run.plan.instruction.operands[0].offset / kBytesPerIndexByte],
              run.AddressOf(2), bytes / kBytesPerIndexByte);
  return 0;
}

}  // namespace

extern const Family kNdToNz = {PrepareNdToNz, ExecuteNdToNz};
extern const Family kFill = {PrepareFill, ExecuteFill};
extern const Family kBiasLoad = {PrepareBias, ExecuteBias};
extern const Family kSparseLoad = {PrepareSparse, ExecuteSparse};
// For an instruction whose whole effect is on order, which is the device's affair.
extern const Family kNoEffectOnBytes = {[](Plan& /*plan*/) { return true; }, nullptr};

}  // namespace vnpu::compute
