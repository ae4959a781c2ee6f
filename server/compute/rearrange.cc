// Operations whose results depend on where an element is: CreateVecIndex, Brcb and Transpose.
#include <cstring>
#include <vector>

#include "server/compute/elements.h"
#include "server/compute/family.h"

namespace vnpu::compute {
namespace {

bool PrepareIndices(Plan& plan) {
  if (!plan.ChooseLanes(plan.TypeOf(0))) return false;
  plan.Write(0, plan.Strided(0));
  return true;
}

uint64_t ExecuteIndices(const Run& run) {
  const Plan& plan = run.plan;
  const DataType type = plan.TypeOf(0);
  const int width = plan.sweep.width;
  const int size = SizeOf(type);
  Stage stage;
  for (int64_t repeat = 0; repeat < plan.sweep.repeats; ++repeat) {
    if (type < DataType::kHalf) {
      uint64_t index = plan.instruction.scalar + repeat * width;
      for (int i = 0; i < width; ++i, ++index) std::memcpy(stage.bytes + i * size, &index, size);
    } else {
      const double first = Widen(plan.instruction.scalar, type);
      double values[kMaxLanes];
      for (int i = 0; i < width; ++i) values[i] = first + static_cast<double>(repeat * width + i);
      Narrow({values, values + width}, type, Rounding::kRint, stage.bytes);
    }
    run.Store(stage, repeat);
  }
  return 0;
}

// A lane is an element of the source, and a block of the destination.
bool PrepareBlockFill(Plan& plan) {
  if (!plan.CheckSameType(1, 0) || !plan.ChooseWholeRepeats(kRepeatBlocks)) return false;
  plan.Write(0, plan.Strided(0));
  plan.layouts[0].lane_bits = 8 * kBlockBytes;
  plan.Read(1, Layout::Packed(plan.sweep, BitsOf(plan.TypeOf(1))));
  return true;
}

uint64_t ExecuteBlockFill(const Run& run) {
  const DataType type = run.plan.TypeOf(0);
  Stage elements;
  Stage blocks;
  for (int64_t repeat = 0; repeat < run.plan.sweep.repeats; ++repeat) {
    run.Load(1, repeat, elements);
    for (int i = 0; i < kRepeatBlocks; ++i) {
      uint64_t element = 0;  // Broadcast drops what follows it.
      std::memcpy(&element, elements.bytes + i * SizeOf(type), sizeof(element));
      std::memcpy(blocks.bytes + i * kBlockBytes, Broadcast(element, type).data(), kBlockBytes);
    }
    run.Store(blocks, repeat);
  }
  return 0;
}

// `repeat` matrices of mask[0] rows and mask[1] columns.
bool PrepareTransposition(Plan& plan) {
  if (!plan.CheckSameType(1, 0)) return false;
  const auto [rows, columns] = plan.instruction.mask;
  const uint64_t matrices = plan.instruction.repeat;
  if (rows > UINT16_MAX || columns > UINT16_MAX || matrices > UINT16_MAX) {
    return Refuse(plan.why, "there are {} matrices of {} by {}; each must be at most {}", matrices,
                  rows, columns, UINT16_MAX);
  }
  const Layout all = Layout::Bytes(matrices * rows * columns * SizeOf(plan.TypeOf(0)));
  plan.sweep = all.sweep;
  plan.Write(0, all);
  plan.Read(1, all);
  return true;
}

uint64_t ExecuteTransposition(const Run& run) {
  const auto [rows, columns] = run.plan.instruction.mask;
  const size_t size = SizeOf(run.plan.TypeOf(0));
  const size_t bytes = rows * columns * size;
  std::vector<std::byte> matrix(bytes);  // The operands may be the same.
  for (size_t start = 0; start < run.plan.instruction.repeat * bytes; start += bytes) {
    std::memcpy(matrix.data(), run.AddressOf(1) + start, bytes);
    std::byte* to = run.AddressOf(0) + start;
    for (size_t column = 0; column < columns; ++column) {
      for (size_t row = 0; row < rows; ++row, to += size) {
        std::memcpy(to, &matrix[(row * columns + column) * size], size);
      }
    }
  }
  return 0;
}

}  // namespace

extern const Family kIndices = {
    .prepare = PrepareIndices, .execute = ExecuteIndices, .check_strictly = CheckBlocksAreApart};
extern const Family kBlockFill = {PrepareBlockFill, ExecuteBlockFill};
extern const Family kTransposition = {PrepareTransposition, ExecuteTransposition};

}  // namespace vnpu::compute
