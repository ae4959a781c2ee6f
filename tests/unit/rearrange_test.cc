// Sorting, the block transposes and Requantise, against plain loops.
#include <algorithm>
#include <bit>
#include <cmath>

#include "common/isa/names.h"
#include "common/isa/vector_arguments.h"
#include "tests/unit/footprint_rig.h"

namespace vnpu::compute {
namespace {

using enum DataType;
using enum Memory;

struct Scored {
  double score;
  uint64_t index;
};

void SortAsTheDeviceDoes(std::span<Scored> list) {
  std::ranges::stable_sort(list, std::greater(), &Scored::score);
}

void SetPair(Elements& pairs, int place, const Scored& pair) {
  const uint64_t bits = Number(pair.score).ToBits(pairs.type) | pair.index << 32;
  std::memcpy(&pairs.bytes[place * 8], &bits, 8);
}

// With many ties.
std::vector<Scored> Unsorted(int count) {
  std::vector<Scored> list;
  list.reserve(count);
  for (int i = 0; i < count; ++i) list.push_back({i * 7 % 11 - 5.5, 1000U + i});
  list[3].score = -HUGE_VAL;
  return list;
}

TEST(Sort32, SortsEachGroupAndKeepsTiesInOrder) {
  for (const DataType type : {kHalf, kFloat}) {
    Elements scores(UB, type), indices(UB, kUint32), pairs(UB, type), expected = pairs;
    std::vector<Scored> list = Unsorted(96);
    for (int i = 0; i < 96; ++i) {
      scores.Set(i, list[i].score);
      indices.SetBits(i, list[i].index);
    }
    for (int i = 0; i < 96; i += 32) SortAsTheDeviceDoes(std::span(list).subspan(i, 32));
    for (int i = 0; i < 96; ++i) SetPair(expected, i, list[i]);
    ASSERT_EQ(
        FootprintRig().Run(VectorOp::kSort32, {&pairs, &scores, &indices}, Sort32Arguments{3}), "");
    EXPECT_TRUE(AreSame(pairs, expected));
  }
}

TEST(MrgSort, MergesListsAndMayStopAtTheFirstThatIsExhausted) {
  for (const DataType type : {kHalf, kFloat}) {
    for (const bool stops : {false, true}) {
      const MrgSortArguments how{{70, 0, 41, 0}, {5, 33, 20, 0}, 1, stops};
      Elements lists(UB, type), merged(UB, type), expected = merged;
      std::vector<Scored> all = Unsorted(58);
      std::vector<uint64_t> lasts;
      for (int list = 0, first = 0; list < 3; first += how.lengths[list++]) {
        const std::span own = std::span(all).subspan(first, how.lengths[list]);
        SortAsTheDeviceDoes(own);
        for (int i = 0; const Scored& pair : own) SetPair(lists, how.starts[list] + i++, pair);
        lasts.push_back(own.back().index);
      }
      SortAsTheDeviceDoes(all);
      uint64_t counts = 0;
      for (int i = 0; const Scored& pair : all) {
        SetPair(expected, i++, pair);
        counts += uint64_t{1} << (pair.index < 1005 ? 0 : pair.index < 1038 ? 16 : 32);
        if (stops && std::ranges::count(lasts, pair.index) > 0) break;
      }
      FootprintRig rig;
      ASSERT_EQ(rig.Run(VectorOp::kMrgSort, {&merged, &lists}, how), "");
      EXPECT_TRUE(AreSame(merged, expected));
      EXPECT_EQ(rig.registers.merged, counts);
    }
  }
}

TEST(MrgSort, RepeatsOverListsThatLieEndToEnd) {
  Elements lists(UB, kFloat), merged(UB, kFloat), expected = merged;
  std::vector<Scored> all = Unsorted(24);
  for (int i = 0; i < 24; i += 3) SortAsTheDeviceDoes(std::span(all).subspan(i, 3));
  for (int i = 0; i < 24; ++i) SetPair(lists, i, all[i]);
  for (int i = 0; i < 24; i += 12) SortAsTheDeviceDoes(std::span(all).subspan(i, 12));
  for (int i = 0; i < 24; ++i) SetPair(expected, i, all[i]);
  ASSERT_EQ(FootprintRig().Run(VectorOp::kMrgSort, {&merged, &lists},
                               MrgSortArguments{{0, 3, 6, 9}, {3, 3, 3, 3}, 2}),
            "");
  EXPECT_TRUE(AreSame(merged, expected));
}

TEST(TransDataTo5HD, TransposesBlocksThatLieAnywhere) {
  for (const DataType type : {kInt8, kHalf, kFloat}) {
    const int width = 32 / SizeOf(type);
    TransDataArguments how{
        .repeats = 3, .destination_stride = 1, .source_stride = 40, .source_high_half = true};
    for (int i = 0; i < 16; ++i) {
      how.destinations[i] = (15 - i) * 4;
      how.sources[i] = i * 7 % 37;
    }
    Elements from(UB, type), to(UB, type), expected = to;
    for (int repeat = 0; repeat < 3; ++repeat) {
      for (int block = 0; block < 16; ++block) {
        for (int i = 0; i < std::min(width, 16); ++i) {
          const int64_t place = type == kFloat
                                    ? (how.destinations[2 * i + block / 8] + repeat) * 8 + block % 8
                                    : (how.destinations[i] + repeat) * width + block;
          expected.SetBits(place, from.Bits((how.sources[block] + 40 * repeat) * width + i +
                                            (type == kInt8 ? 16 : 0)));
        }
      }
    }
    ASSERT_EQ(FootprintRig().Run(VectorOp::kTransDataTo5HD, {&to, &from}, how), "");
    EXPECT_TRUE(AreSame(to, expected)) << Name(type);
  }
}

Instruction Counted(VectorOp op, const std::vector<Elements*>& operands, int64_t count) {
  Instruction in = Instruction::Of(Kind::kVector, op);
  for (size_t i = 0; i < operands.size(); ++i) {
    if (operands[i] != nullptr) in.operands[i] = {.memory = UB, .type = operands[i]->type};
  }
  in.count = count;
  return in;
}

TEST(Transpose16x16, NeedsExactlyOneMatrix) {
  Elements from(UB, kHalf), to(UB, kHalf), expected = to;
  for (int i = 0; i < 256; ++i) expected.SetBits(i, from.Bits(i % 16 * 16 + i / 16));
  const auto run = [&](int count) {
    return FootprintRig().Run(Counted(VectorOp::kTranspose16x16, {&to, &from}, count),
                              {&to, &from});
  };
  EXPECT_EQ(run(128), "it has 128 elements, but must have 256");
  ASSERT_EQ(run(256), "");
  EXPECT_TRUE(AreSame(to, expected));
}

TEST(Requantise, FillsHalfOfEachBlock) {
  for (const int half : {0, 1}) {
    Elements from(UB, kInt16), scales(UB, kUint64), to(UB, kInt8), expected = to;
    for (int i = 0; i < 150; ++i) {
      const float factor = half == 0 ? 0.5F : static_cast<float>(i % 16) / 8;
      scales.SetBits(i % 16, std::bit_cast<uint32_t>(factor) | uint64_t{5} << 37);
      from.Set(i, 3 * i - 200);
      expected.Set(i / 16 * 32 + 16 * half + i % 16,
                   std::clamp(std::nearbyint(from[i] * factor) + 5, -128.0, 127.0));
    }
    const std::vector<Elements*> operands = {&to, &from, half == 0 ? nullptr : &scales};
    Instruction in = Counted(VectorOp::kRequantise, operands, 150);
    in.mode = half;
    in.scalar = scales.Bits(0);
    ASSERT_EQ(FootprintRig().Run(in, operands), "");
    EXPECT_TRUE(AreSame(to, expected));
  }
}

TEST(Accumulate, LeavesOnlyTheRegister) {
  Elements from(UB, kFloat);
  for (int i = 0; i < 150; ++i) from.Set(i, i);
  FootprintRig rig;
  ASSERT_EQ(rig.Run(Counted(VectorOp::kAccumulate, {nullptr, &from}, 150), {nullptr, &from}), "");
  EXPECT_EQ(rig.registers.sum, std::bit_cast<uint32_t>(149.F * 75));
}

}  // namespace
}  // namespace vnpu::compute
