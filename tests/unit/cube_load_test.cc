// The cube's loads, against plain loops over the layouts of docs/cube.md.
#include <gmock/gmock.h>

#include "common/isa/cube_arguments.h"
#include "common/isa/names.h"
#include "tests/unit/footprint_rig.h"

namespace vnpu::compute {
namespace {

using enum DataType;
using enum Memory;
using testing::HasSubstr;

int WidthOf(DataType type) { return 256 / BitsIn(type); }
TEST(NdToNz, CutsRowsIntoColumnsAndFillsTheLastWithZeros) {
  for (const DataType type : {kInt8, kHalf, kFloat}) {
    for (const int row_stride : {1, 2}) {
      const int width = WidthOf(type);
      Elements from(GM, type), to(L1, type), expected = to;
      for (int row = 0; row < 13; ++row) {
        for (int column = 0; column < Ceil(37, width) * width; ++column) {
          expected.SetBits((column / width * 29 + row * row_stride) * width + column % width,
                           column < 37 ? from.Bits(row * 41 + column) : 0);
        }
      }
      ASSERT_EQ(FootprintRig().Run(CubeOp::kNdToNz, {&to, &from},
                                   NdToNzArguments{13, 37, 41, 29, row_stride}),
                "");
      EXPECT_TRUE(AreSame(to, expected)) << Name(type);
    }
  }
}

TEST(Fill, CountsBlocksInL1AndFractalsInL0) {
  for (const auto& [memory, unit] : {std::pair(L1, 16), std::pair(L0A, 256), std::pair(L0B, 256)}) {
    Elements to(memory, kHalf), expected = to;
    for (int i = 0; i < 3 * 5 * unit; ++i) {
      if (i / unit % 5 < 2) expected.SetBits(i, 0x1234);
    }
    ASSERT_EQ(FootprintRig().Run(CubeOp::kFill, {&to}, FillArguments{3, 2, 3}, 0x1234), "");
    EXPECT_TRUE(AreSame(to, expected));
  }
}

TEST(LoadBias, WidensHalves) {
  Elements from(L1, kHalf), to(BT, kFloat), expected = to;
  for (int i = 0; i < 32; ++i) {
    from.Set(i, i * 0.25 - 3);
    expected.Set(i, i * 0.25 - 3);
  }
  ASSERT_EQ(FootprintRig().Run(CubeOp::kLoadBias, {&to, &from}, LoadBiasArguments{32}), "");
  EXPECT_TRUE(AreSame(to, expected));
}

TEST(LoadData, MovesFractalsUpOrDown) {
  for (const bool descending : {false, true}) {
    Elements from(L1, kInt8), to(L0A, kInt8), expected = to;
    FootprintRig rig;
    rig.offsets[1] = 7 * 512;
    for (int i = 0; i < 3 * 512; ++i) {
      const int fractal = 7 + (descending ? -3 : 3) * (i / 512);
      expected.SetBits(i / 512 * 2 * 512 + i % 512, from.Bits(fractal * 512 + i % 512));
    }
    ASSERT_EQ(
        rig.Run(
            CubeOp::kLoadData, {&to, &from},
            LoadDataArguments{
                .count = 3, .source_stride = 3, .destination_gap = 1, .descending = descending}),
        "");
    EXPECT_TRUE(AreSame(to, expected));
  }
}

TEST(LoadData, TransposesSquaresOfEachType) {
  for (const DataType type : {kInt4, kInt8, kHalf, kFloat}) {
    const int width = WidthOf(type);
    const int side = std::max(width, 16);
    const int fractal = 16 * width;
    const auto place = [&](int row, int column, int gap) {
      return (row / 16 + column / width) * (1 + gap) * fractal + row % 16 * width + column % width;
    };
    Elements from(L1, type), to(L0B, type), expected = to;
    for (int square = 0; square < 3; ++square) {
      for (int i = 0; i < side * side; ++i) {
        expected.SetBits(square * fractal + place(i / side, i % side, 2),
                         from.Bits(2 * square * side * side + place(i % side, i / side, 0)));
      }
    }
    ASSERT_EQ(
        FootprintRig().Run(
            CubeOp::kLoadData, {&to, &from},
            LoadDataArguments{.count = 3, .source_stride = 2, .fractal_gap = 2, .transpose = true}),
        "");
    EXPECT_TRUE(AreSame(to, expected)) << Name(type);
  }
}

// The whole img2col matrix, as bits.
std::vector<std::vector<uint64_t>> Unfold(const Elements& image, const LoadData3DArguments& load,
                                          uint64_t padding) {
  const int width = WidthOf(image.type);
  const ImageAxis& h = load.height;
  const ImageAxis& w = load.width;
  std::vector<std::vector<uint64_t>> rows;
  for (int top = -h.pad_before; top + (h.filter - 1) * h.dilation < h.size + h.pad_after;
       top += h.stride) {
    for (int left = -w.pad_before; left + (w.filter - 1) * w.dilation < w.size + w.pad_after;
         left += w.stride) {
      std::vector<uint64_t>& row = rows.emplace_back();
      for (int first = 0; first < load.channels; first += width) {
        const int group = std::min<int>(width, load.channels - first);
        for (int i = 0; i < h.filter * w.filter * group; ++i) {
          const int y = top + i / group / w.filter * h.dilation;
          const int x = left + i / group % w.filter * w.dilation;
          const bool inside = y >= 0 && y < h.size && x >= 0 && x < w.size;
          row.push_back(
              inside ? image.Bits(first * h.size * w.size + (y * w.size + x) * group + i % group)
                     : padding);
        }
      }
    }
  }
  return rows;
}

TEST(LoadData3D, MovesPartOfTheUnfoldedImage) {
  struct Path {
    DataType type;
    Memory memory;
    bool transpose;
  };
  for (const auto [type, memory, transpose] :
       {Path{kInt4, L0A}, Path{kInt8, L0A}, Path{kHalf, L0A}, Path{kFloat, L0A},
        Path{kHalf, L0A, true}, Path{kFloat, L0A, true}, Path{kHalf, L0B}, Path{kFloat, L0B}}) {
    for (const int spare_channels : {0, WidthOf(type) / 2}) {
      const int width = WidthOf(type);
      LoadData3DArguments load{.height = {6, 1, 2, 1, 2, 2},
                               .width = {7, 2, 1, 2, 3, 1},
                               .channels = width + spare_channels,
                               .first_row = 3,
                               .first_column = width,
                               .transpose = transpose};
      Elements image(L1, type), to(memory, type), expected = to;
      const uint64_t padding = type == kInt4 ? 0x55 : 0x35;
      const auto whole = Unfold(image, load, type == kInt4 ? 5 : padding);
      load.rows = std::ssize(whole) - 3;
      load.columns = std::ssize(whole[0]) - width;
      ASSERT_NE(load.rows % 16, 0);

      const auto at = [&](int row, int column) {
        return row < load.rows && column < load.columns ? whole[3 + row][width + column] : 0;
      };
      // As a matrix in fractals of 16 by `width`, which lie row after row or, in L0B, column after
      // column.
      const bool flips = transpose || memory == L0B;
      const int down = Ceil(flips ? load.columns : load.rows, 16);
      const int across = !flips          ? Ceil(load.columns, width)
                         : memory == L0A ? Ceil(load.rows, 16) * 16 / width
                                         : Ceil(load.rows, width);
      for (int row = 0; row < 16 * down; ++row) {
        for (int column = 0; column < width * across; ++column) {
          const int fractal =
              memory == L0B ? column / width * down + row / 16 : row / 16 * across + column / width;
          expected.SetBits((fractal * 16 + row % 16) * width + column % width,
                           flips ? at(column, row) : at(row, column));
        }
      }
      ASSERT_EQ(FootprintRig().Run(CubeOp::kLoadData3D, {&to, &image}, load, padding), "");
      EXPECT_TRUE(AreSame(to, expected)) << Name(type) << Name(memory) << spare_channels;
    }
  }
}

TEST(LoadData3D, RepeatsAlongRowsOrColumnsAndWrapsAtTheBoundary) {
  for (const bool along_columns : {false, true}) {
    Elements image(L1, kHalf), to(L0A, kHalf), expected = to;
    const LoadData3DArguments load{.height = {1},
                                   .width = {48},
                                   .channels = 48,
                                   .rows = 16,
                                   .columns = 16,
                                   .repeats = 2,
                                   .repeat_stride = 2,
                                   .repeat_columns = along_columns,
                                   .boundary = 3072 + 256};
    for (int i = 0; i < 512; ++i) {
      const int source = i / 256 * (along_columns ? 2 * 48 * 16 : 2 * 256) + i % 256;
      expected.SetBits(i, image.Bits(source % (load.boundary / 2)));
    }
    ASSERT_EQ(FootprintRig().Run(CubeOp::kLoadData3D, {&to, &image}, load), "");
    EXPECT_TRUE(AreSame(to, expected));
  }
}

TEST(LoadData3D, DoesNotWrapASourceThatStartsOutsideL1) {
  for (const int64_t offset : {int64_t{-1024}, int64_t{1} << 40, int64_t{1} << 62}) {
    Instruction in = Instruction::Of(Kind::kCube, CubeOp::kLoadData3D);
    in.operands[0] = {.memory = L0A, .type = kHalf};
    in.operands[1] = {.offset = offset, .memory = L1, .type = kHalf};
    const LoadData3DArguments load{
        .height = {4}, .width = {4}, .channels = 16, .rows = 16, .columns = 16, .boundary = 1024};
    ASSERT_EQ(Pack(load, in), std::nullopt);
    Extents extents;
    std::string why;
    ASSERT_TRUE(Inspect(in, extents, why)) << why;
    EXPECT_TRUE(extents[1].begin < 0 || extents[1].begin >= 1 << 20) << offset;
  }
}

TEST(CubeLoads, NameWhatIsWrong) {
  Elements gm(GM, kHalf), l1(L1, kHalf), a(L0A, kHalf), bytes(L1, kInt8), b(L0B, kInt8);
  FootprintRig rig;
  const auto image = [](int channels, int first_column, int filter) {
    return LoadData3DArguments{.height = {4},
                               .width = {.size = 4, .filter = filter},
                               .channels = channels,
                               .rows = 16,
                               .first_column = first_column,
                               .columns = 16};
  };
  const auto load_3d = [&](auto how) { return rig.Run(CubeOp::kLoadData3D, {&a, &l1}, how); };
  EXPECT_EQ(load_3d(image(16, 0, 4)), "");
  EXPECT_THAT(load_3d(image(22, 0, 4)), HasSubstr("channels is 22"));
  EXPECT_THAT(load_3d(image(16, 8, 4)), HasSubstr("first_column is 8"));
  EXPECT_THAT(load_3d(image(16, 0, 5)), HasSubstr("larger than the padded image"));
  EXPECT_THAT(rig.Run(CubeOp::kLoadData3D, {&b, &bytes}, image(32, 0, 1)),
              HasSubstr("can be transposed"));
  EXPECT_THAT(rig.Run(CubeOp::kLoadData, {&a, &gm}, LoadDataArguments{.transpose = true}),
              HasSubstr("only a load from L1"));
  EXPECT_THAT(rig.Run(CubeOp::kLoadData, {&gm, &l1}, LoadDataArguments{}),
              HasSubstr("it must be in L1 or L0A or L0B"));
  EXPECT_THAT(rig.Run(CubeOp::kLoadData, {&a, &l1}, LoadDataArguments{.count = 256}),
              HasSubstr("count is 256; it must be from 0 to 255"));
  EXPECT_THAT(rig.Run(CubeOp::kNdToNz, {&l1, &gm}, NdToNzArguments{16384, 65535, 1, 0, 0}),
              HasSubstr("more than a core can hold"));
}

}  // namespace
}  // namespace vnpu::compute
