// Mmad and Fixpipe, against plain loops over the layouts of docs/cube.md.
#include <gmock/gmock.h>

#include <bit>
#include <cmath>

#include "common/isa/cube_arguments.h"
#include "common/isa/names.h"
#include "server/compute/cube/multiply.h"
#include "tests/unit/footprint_rig.h"

namespace vnpu::compute {
namespace {

using enum DataType;
using enum Memory;
using testing::HasSubstr;

int Left(int row, int i) { return (row * 5 + i * 3) % 15 - 7; }
int Right(int i, int column) { return (i * 7 + column) % 13 - 6; }
int ResultAt(int row, int column, int rows) {
  return (column / 16 * rows + row) * 16 + column % 16;
}

// Operands whose padding is noise, NaNs included.
struct Product {
  Product(DataType type, const MmadArguments& shape)
      : how(shape),
        width(256 / BitsIn(type)),
        a(L0A, type),
        b(L0B, type),
        c(L0C, type == kInt8 || type == kInt4 ? kInt32 : kFloat),
        bias(BT, c.type, 1024) {
    const int band = how.align_k ? Ceil(how.k, 16) * 16 / width : Ceil(how.k, width);
    for (int i = 0; i < how.k; ++i) {
      for (int row = 0; row < how.m; ++row) {
        const int place = ((row / 16 * band + i / width) * 16 + row % 16) * width + i % width;
        a.Set(how.m == 1 ? i : place, Left(row, i));
      }
      for (int column = 0; column < how.n; ++column) b.Set(PlaceInB(i, column), Right(i, column));
    }
  }

  int PlaceInB(int i, int column) const {
    return (i / width * Ceil(how.n, 16) * 16 + column) * width + i % width;
  }
  double Result(int row, int column) const {
    return c[ResultAt(row, column, Ceil(how.m, 16) * 16)];
  }
  std::string Run(bool with_bias = false) {
    return rig.Run(CubeOp::kMmad, {&c, &a, &b, with_bias ? &bias : nullptr}, how);
  }

  MmadArguments how;
  int width;
  Elements a, b, c, bias;
  FootprintRig rig;
};

double Dot(int row, int column, int k) {
  double sum = 0;
  for (int i = 0; i < k; ++i) sum += Left(row, i) * Right(i, column);
  return sum;
}

TEST(Mmad, StartsFromZeroOrTheBiasAndThenAccumulates) {
  for (const DataType type : {kHalf, kBfloat16, kFloat, kInt8, kInt4}) {
    for (const MmadArguments shape :
         {MmadArguments{30, 40, 70}, MmadArguments{1, 40, 77}, MmadArguments{16, 16, 1},
          MmadArguments{.m = 19, .n = 5, .k = 36, .align_k = true}}) {
      for (const bool with_bias : {false, true}) {
        if (shape.align_k && type != kFloat) continue;
        Product product(type, shape);
        for (int column = 0; column < shape.n; ++column) product.bias.Set(column, 3 * column);
        ASSERT_EQ(product.Run(with_bias), "");
        product.how.accumulate = true;
        ASSERT_EQ(product.Run(), "");
        for (int i = 0; i < shape.m * shape.n; ++i) {
          const int row = i / shape.n, column = i % shape.n;
          ASSERT_EQ(product.Result(row, column),
                    2 * Dot(row, column, shape.k) + (with_bias ? 3 * column : 0))
              << Name(type) << " m " << shape.m << " at " << row << ", " << column;
        }
      }
    }
  }
}

TEST(Mmad, AddsProductsInOrderWithOneRoundingEach) {
  Product product(kFloat, {1, 1, 8});
  float sum = 0;
  for (int i = 0; i < 8; ++i) {
    const float x = 1.F / static_cast<float>(3 + i), y = std::ldexp(i % 2 == 0 ? 1.1F : -1.3F, i);
    product.a.Set(i, x);
    product.b.Set(i, y);
    sum = std::fma(x, y, sum);
  }
  ASSERT_EQ(product.Run(), "");
  EXPECT_EQ(product.Result(0, 0), sum);
}

TEST(Mmad, PutsNoProductInThePadding) {
  Product product(kFloat, {.m = 3, .n = 5, .k = 8});
  for (int i = 0; i < 16 * 8; ++i) {
    product.a.Set(i, HUGE_VAL);
    product.b.Set(i, HUGE_VAL);
  }
  ASSERT_EQ(product.Run(), "");
  for (int i = 0; i < 16 * 16; ++i) {
    EXPECT_EQ(product.Result(i / 16, i % 16), i / 16 < 3 && i % 16 < 5 ? HUGE_VAL : 0) << i;
  }
}

TEST(Mmad, RoundsFloatsToHf32) {
  const double tie = 1 + 0x1p-11 + 0x1p-12;
  for (const auto& [mode, wanted] :
       {std::pair(Hf32::kOff, tie), std::pair(Hf32::kTiesToEven, 1 + 0x1p-10),
        std::pair(Hf32::kTiesToZero, 1 + 0x1p-11)}) {
    Product product(kFloat, {.m = 1, .n = 1, .k = 1, .hf32 = mode});
    product.a.Set(0, tie);
    product.b.Set(0, -1);
    ASSERT_EQ(product.Run(), "");
    EXPECT_EQ(product.Result(0, 0), -wanted);
  }
}

TEST(Mmad, SaturatesIntegers) {
  Product product(kInt8, {.m = 1, .n = 1, .k = 1, .accumulate = true});
  product.c.Set(0, INT32_MAX - 1);
  ASSERT_EQ(product.Run(), "");
  EXPECT_EQ(product.Result(0, 0), INT32_MAX);
}

TEST(Mmad, TakesASparseB) {
  constexpr int kPairs[][2] = {{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 3}, {2, 3}};
  Product product(kInt8, {.m = 20, .n = 24, .k = 128, .sparse = true});
  Elements dense(L1, kInt8), indices(L1, kUint8);
  const auto kept = [&](int j, int column) {
    return j / 2 * 4 + kPairs[(j / 2 + column) % 6][j % 2];
  };
  for (int j = 0; j < 64; ++j) {
    for (int column = 0; column < 24; ++column) {
      const int at = product.PlaceInB(j, column);
      dense.Set(at, Right(kept(j, column), column));
      const uint64_t others = indices.Bits(at / 4) & ~(3U << 2 * (at % 4));
      indices.SetBits(at / 4, others | (kept(j, column) % 4 - j % 2) << 2 * (at % 4));
    }
  }
  ASSERT_EQ(product.rig.Run(CubeOp::kLoadDataWithSparse, {&product.b, &dense, &indices},
                            LoadSparseArguments{4}),
            "");
  ASSERT_EQ(product.Run(), "");
  for (int i = 0; i < 20 * 24; ++i) {
    double sum = 0;
    for (int j = 0; j < 64; ++j) {
      sum += Left(i / 24, kept(j, i % 24)) * Right(kept(j, i % 24), i % 24);
    }
    ASSERT_EQ(product.Result(i / 24, i % 24), sum) << i;
  }
}

TEST(Mmad, NamesWhatIsWrong) {
  Product product(kHalf, {16, 16, 16});
  product.how.unit_flag = static_cast<UnitFlag>(1);
  EXPECT_THAT(product.Run(), HasSubstr("unit_flag is 1"));
  product.how = {16, 16, 4096};
  EXPECT_THAT(product.Run(), HasSubstr("k is 4096"));
  product.how = {16, 16, 16};
  product.c.type = kHalf;
  EXPECT_THAT(product.Run(), HasSubstr("operand 0 has type half; it must be one of float"));
}

constexpr int kRows = 21;
constexpr int kSourceStride = 32;

double Sum(int row, int column) { return (row * 37 + column * 11) % 601 - 300; }

Elements Sums(DataType type) {
  Elements sums(L0C, type);
  for (int i = 0; i < kRows * 48; ++i) {
    sums.Set(ResultAt(i / 48, i % 48, kSourceStride), Sum(i / 48, i % 48));
  }
  return sums;
}

// The low 13 bits of the factor do not count.
uint64_t ScaleOf(float factor, int offset = 0) {
  return (std::bit_cast<uint32_t>(factor) | 0x1fff) | uint64_t(offset & 511) << 37;
}

TEST(Fixpipe, ConvertsToEachTypeInEachLayout) {
  const std::pair<DataType, DataType> conversions[] = {
      {kFloat, kFloat}, {kFloat, kHalf}, {kFloat, kBfloat16}, {kFloat, kInt8}, {kFloat, kUint8},
      {kInt32, kInt32}, {kInt32, kHalf}, {kInt32, kInt8},     {kInt32, kUint8}};
  for (const auto& [from, type] : conversions) {
    const bool scaled = SizeOf(type) == 1 || (from == kInt32 && type == kHalf);
    for (int variant = 0; variant < 8; ++variant) {
      const bool nz = (variant & 1) != 0, relu = (variant & 2) != 0, by_column = (variant & 4) != 0;
      if (by_column && !scaled) continue;
      const int n = nz ? 48 : 43;
      Elements sums = Sums(from), scales(FB, kUint64, 1024), to(GM, type), expected = to;
      for (int i = 0; i < kRows * n; ++i) {
        const int row = i / n, column = i % n;
        const float factor = by_column ? 0.25F * static_cast<float>(1 + column % 5) : 0.5F;
        scales.SetBits(column, ScaleOf(factor, -3));
        double value = relu ? std::max(Sum(row, column), 0.0) : Sum(row, column);
        if (scaled) value *= factor;
        if (SizeOf(type) == 1) {
          const double lowest = type == kInt8 ? -128 : 0;
          value = std::clamp(std::clamp(std::nearbyint(value), -256.0, 255.0) - 3, lowest,
                             lowest + 255);
        }
        // Columns of bytes are 32 wide, but for the last 16.
        const int width = SizeOf(type) == 1 && column < 32 ? 32 : 16;
        const int number = column / (SizeOf(type) == 1 ? 32 : 16);
        expected.Set(
            nz ? number * 50 * 32 / SizeOf(type) + row * width + column % width : row * 50 + column,
            value);
      }
      ASSERT_EQ(FootprintRig().Run(CubeOp::kFixpipe, {&to, &sums, by_column ? &scales : nullptr},
                                   FixpipeArguments{kRows, n, kSourceStride, 50, nz, relu},
                                   ScaleOf(0.5F, -3)),
                "");
      EXPECT_TRUE(AreSame(to, expected)) << Name(from) << " to " << Name(type) << " " << variant;
    }
  }
}

TEST(Fixpipe, SplitsChannels) {
  Elements sums = Sums(kFloat), to(GM, kFloat), expected = to;
  for (int i = 0; i < kRows * 24; ++i) {
    expected.Set(i % 24 / 8 * 25 * 8 + i / 24 * 8 + i % 8, Sum(i / 24, i % 24));
  }
  ASSERT_EQ(FootprintRig().Run(CubeOp::kFixpipe, {&to, &sums},
                               FixpipeArguments{kRows, 24, kSourceStride, 25, true, false, true}),
            "");
  EXPECT_TRUE(AreSame(to, expected));
}

TEST(Fixpipe, CombinesAtomically) {
  for (const Atomic atomic : {Atomic::kAdd, Atomic::kMax, Atomic::kMin}) {
    Elements sums = Sums(kFloat), to(GM, kHalf);
    for (int i = 0; i < kRows * 19; ++i) to.Set(i, 7);
    Elements expected = to;
    for (int i = 0; i < kRows * 19; ++i) {
      const double sum = Sum(i / 19, i % 19);
      expected.Set(i, atomic == Atomic::kAdd   ? sum + 7
                      : atomic == Atomic::kMax ? std::max(sum, 7.0)
                                               : std::min(sum, 7.0));
    }
    FixpipeArguments how{kRows, 19, kSourceStride, 19};
    how.atomic = atomic;
    ASSERT_EQ(FootprintRig().Run(CubeOp::kFixpipe, {&to, &sums}, how), "");
    EXPECT_TRUE(AreSame(to, expected));
  }
}

TEST(Fixpipe, ShiftsAndSaturatesAnIntegerFirstIfTheScaleSaysSo) {
  Elements sums(L0C, kInt32), to(GM, kHalf);
  sums.Set(0, -100);
  sums.Set(1, 1 << 20);
  const uint64_t shift_by_3 = uint64_t{0x12} << 32;
  ASSERT_EQ(FootprintRig().Run(CubeOp::kFixpipe, {&to, &sums}, FixpipeArguments{1, 2},
                               ScaleOf(0.5F) | shift_by_3),
            "");
  EXPECT_EQ(to[0], -6.5);
  EXPECT_EQ(to[1], 16384);
}

TEST(Fixpipe, MayOverwriteItsScalesInL1) {
  Elements sums = Sums(kFloat), l1(L1, kUint64);
  for (int i = 0; i < 32; ++i) l1.SetBits(i, ScaleOf(0.25F));
  Instruction in = Instruction::Of(Kind::kCube, CubeOp::kFixpipe);
  in.operands[0] = {.memory = L1, .type = kInt8};
  in.operands[1] = {.memory = L0C, .type = kFloat};
  in.operands[2] = {.memory = L1, .type = kUint64};
  ASSERT_EQ(Pack(FixpipeArguments{kRows, 32, kSourceStride, kRows, true}, in), std::nullopt);
  Registers registers;
  Execute(in, {l1.bytes, sums.bytes, l1.bytes}, registers);
  l1.type = kInt8;
  for (int i = 0; i < kRows * 32; ++i) ASSERT_EQ(l1[i], std::nearbyint(Sum(i / 32, i % 32) / 4));
}

TEST(Fixpipe, NamesWhatIsWrong) {
  Elements sums = Sums(kInt32), gm(GM, kInt32), floats(GM, kFloat), l1(L1, kHalf);
  const auto run = [&](Elements& to, FixpipeArguments how) {
    return FootprintRig().Run(CubeOp::kFixpipe, {&to, &sums}, how);
  };
  EXPECT_EQ(run(gm, {16, 16, 16, 16}), "");
  EXPECT_THAT(run(gm, {16, 16, 16, 0}), HasSubstr("destination_stride is 0"));
  EXPECT_THAT(run(floats, {16, 16, 16, 16}), HasSubstr("operand 0 has type float"));
  EXPECT_THAT(run(l1, {16, 16, 16, 16}), HasSubstr("a result in L1 must be nz"));
  EXPECT_THAT(run(gm, {16, 16, 16, 16, true, false, true}), HasSubstr("channel_split"));
}

// A plain loop with one rounding for each product is the definition.
template <typename T>
void ExpectEachSetToMultiplyAlike(int width) {
  constexpr int kBands = 2, kPanels = 3, kRows = 16 * kBands;
  const int depth = 2 * width - 3;
  std::minstd_rand dice(width);
  const auto noise = [&](int count, T scale) {
    std::vector<T> values(count);
    for (T& value : values) value = (static_cast<T>(dice() % 255) - 127) * scale;
    return values;
  };
  constexpr bool kIsFloat = std::is_same_v<T, float>;
  const std::vector<T> a = noise(kRows * 2 * width, kIsFloat ? 0.1 : 1);
  const std::vector<T> b = noise(kPanels * 16 * depth, kIsFloat ? 0.3 : 1);
  const std::vector<T> before = noise(kPanels * kRows * 16, INT32_MAX / 127);

  std::vector<T> wanted = before;
  for (int i = 0; i < std::ssize(wanted); ++i) {
    const int panel = i / (16 * kRows), row = i / 16 % kRows;
    T sum = 0;
    for (int k = 0; k < depth; ++k) {
      const T x = a[(row / 16 * 2 + k / width) * 16 * width + row % 16 * width + k % width];
      sum = std::fma(x, b[(panel * depth + k) * 16 + i % 16], sum);
    }
    wanted[i] = kIsFloat ? sum : std::clamp<double>(1.0 * before[i] + sum, INT32_MIN, INT32_MAX);
  }
  for (int set = 0; set <= static_cast<int>(WidestInstructionSet()); ++set) {
    std::vector<T> c = kIsFloat ? std::vector<T>(before.size()) : before;
    Multiply(PackedProduct<T>{a.data(), width, 2 * 16 * width, b.data(), 16 * depth,
                              reinterpret_cast<std::byte*>(c.data()), kRows, 16 * kPanels, depth},
             static_cast<InstructionSet>(set));
    EXPECT_EQ(c, wanted) << "set " << set << ", width " << width;
  }
}

TEST(Mmad, GivesTheSameBitsWithEachInstructionSet) {
  for (const int width : {8, 16}) ExpectEachSetToMultiplyAlike<float>(width);
  for (const int width : {32, 64}) ExpectEachSetToMultiplyAlike<int32_t>(width);
}

}  // namespace
}  // namespace vnpu::compute
