// LoadData in three dimensions (img2col). The image is in C1HWC0 order: its channels are cut into
// groups one block wide, and each group is a plane of pixels. A last, narrower group is packed.
#include <algorithm>
#include <cstring>
#include <optional>
#include <utility>
#include <vector>

#include "server/compute/cube/fractal.h"
#include "server/compute/family.h"

namespace vnpu::compute {
namespace {

// More than any L0A or L0B holds.
constexpr int64_t kMaxBytes = 256 << 10;

int64_t PlacesAlong(const ImageAxis& axis) {
  const int64_t room =
      axis.size + axis.pad_before + axis.pad_after - (axis.filter - 1) * axis.dilation - 1;
  return room < 0 ? 0 : room / std::max<int64_t>(axis.stride, 1) + 1;
}

// No value for a place in the padding.
std::optional<int64_t> PixelAlong(const ImageAxis& axis, int64_t place, int64_t tap) {
  const int64_t pixel = place * axis.stride + tap * axis.dilation - axis.pad_before;
  return pixel >= 0 && pixel < axis.size ? std::optional(pixel) : std::nullopt;
}

// The part of the img2col matrix that one instruction moves, with its columns counted in bytes.
class Part {
 public:
  explicit Part(const Plan& plan)
      : load_(plan.arguments<LoadData3DArguments>()),
        bits_(BitsOf(plan.TypeOf(0))),
        origin_(SafeOffset(plan.instruction.operands[1])) {}

  const LoadData3DArguments& load() const { return load_; }
  int64_t BytesIn(int64_t elements) const { return CeilDiv(elements * bits_, 8); }
  int64_t rows() const { return load_.rows * (load_.repeat_columns ? 1 : load_.repeats); }
  int64_t row_bytes() const { return repeat_bytes() * (load_.repeat_columns ? load_.repeats : 1); }
  bool empty() const {
    return std::min({load_.height.size, load_.width.size, load_.channels, taps(), rows(),
                     row_bytes()}) == 0;
  }
  int64_t last_group_bytes() const { return BytesIn(load_.channels) % kBlockBytes; }

  // Calls visit(row, column, bytes, source) for the channels of each pixel of the part, where
  // `source` is their offset from the operand's start, or nothing in the padding.
  template <typename Visit>
  void ForEachPixel(Visit visit) const {
    const int64_t groups = BytesIn(load_.channels) / kBlockBytes;
    const int64_t plane = load_.height.size * load_.width.size;
    const int64_t places_in_row = PlacesAlong(load_.width);
    for (int64_t column = 0, bytes = 0; column < row_bytes(); column += bytes) {
      const int64_t whole = ColumnOfWhole(column);
      const int64_t group = std::min(whole / (taps() * kBlockBytes), groups);
      const int64_t width = group < groups ? kBlockBytes : last_group_bytes();
      bytes = width > 0 ? width : kBlockBytes;
      const int64_t tap = width > 0 ? (whole - group * taps() * kBlockBytes) / width : taps();
      for (int64_t row = 0; row < rows() && tap < taps(); ++row) {
        const int64_t place = RowOfWhole(row);
        const auto y = PixelAlong(load_.height, place / places_in_row, tap / load_.width.filter);
        const auto x = PixelAlong(load_.width, place % places_in_row, tap % load_.width.filter);
        std::optional<int64_t> source;
        if (x && y) {
          source = Wrapped(group * plane * kBlockBytes + (*y * load_.width.size + *x) * width);
        }
        visit(row, column, bytes, source);
      }
    }
  }

 private:
  int64_t taps() const { return load_.height.filter * load_.width.filter; }
  int64_t repeat_bytes() const { return RoundUp(BytesIn(load_.columns), kBlockBytes); }

  int64_t RowOfWhole(int64_t row) const {
    return load_.first_row + row / load_.rows * load_.repeat_stride * kFractalRows +
           row % load_.rows;
  }
  int64_t ColumnOfWhole(int64_t column) const {
    return BytesIn(load_.first_column) +
           column / repeat_bytes() * load_.repeat_stride * kBlockBytes + column % repeat_bytes();
  }
  int64_t Wrapped(int64_t offset) const {
    // A source that starts outside L1 must stay out of bounds.
    if (load_.boundary == 0 || origin_ < 0 || origin_ > kLargestLocalMemory) return offset;
    return (origin_ + offset) % load_.boundary - origin_;
  }

  const LoadData3DArguments load_;
  const int bits_;
  const int64_t origin_;
};

bool Transposes(const Plan& plan, const Part& part) {
  return part.load().transpose || plan.MemoryOf(0) == Memory::L0B;
}

// How many fractals the destination has along the part's rows, and along its columns.
struct Fractals {
  int64_t down;
  int64_t across;
};

Fractals FractalsOf(const Plan& plan, const Part& part) {
  if (!Transposes(plan, part)) {
    return {CeilDiv(part.rows(), kFractalRows), part.row_bytes() / kBlockBytes};
  }
  // A transposed float A has rows of a multiple of 16 elements, for Mmad's `align_k`.
  const int64_t rows =
      plan.MemoryOf(0) == Memory::L0A ? RoundUp(part.rows(), kFractalRows) : part.rows();
  return {CeilDiv(rows, FractalWidth(plan.TypeOf(0))),
          CeilDiv(part.row_bytes() / SizeOf(plan.TypeOf(0)), kFractalRows)};
}

bool CheckShape(const Plan& plan, const Part& part) {
  const LoadData3DArguments& load = part.load();
  const int width = FractalWidth(plan.TypeOf(0));
  const int64_t last_channels = load.channels % width;
  const int64_t fewest = plan.TypeOf(0) == DataType::kInt4 ? 8 : 4;
  if (Transposes(plan, part) && SizeOf(plan.TypeOf(0)) == 1) {
    return Refuse(plan.why, "only 16-bit and 32-bit types can be transposed, as all are for L0B");
  }
  if (last_channels != 0 &&
      (last_channels < fewest || (last_channels & (last_channels - 1)) != 0)) {
    return Refuse(plan.why,
                  "channels is {}; what is left after groups of {} must be 0, or a power of two "
                  "from {} on",
                  load.channels, width, fewest);
  }
  if (load.first_column % width != 0) {
    return Refuse(plan.why, "first_column is {}; it must be a multiple of {}", load.first_column,
                  width);
  }
  if (load.boundary % kBlockBytes != 0) {
    return Refuse(plan.why, "boundary is {}; it must be a multiple of {}", load.boundary,
                  kBlockBytes);
  }
  return (PlacesAlong(load.height) > 0 && PlacesAlong(load.width) > 0) ||
         Refuse(plan.why, "the filter is larger than the padded image");
}

bool PrepareImageToColumn(Plan& plan) {
  const Part part(plan);
  if (!plan.CheckSameType(1, 0)) return false;
  if (part.empty()) return true;
  if (!CheckShape(plan, part)) return false;
  const auto [down, across] = FractalsOf(plan, part);
  const int64_t bytes = down * across * kFractalBytes;
  plan.Write(0, Footprint{bytes});
  if (bytes > kMaxBytes) return true;  // The destination will be out of bounds.

  Footprint run;
  part.ForEachPixel([&](int64_t, int64_t, int64_t length, std::optional<int64_t> source) {
    if (!source) return;
    if (*source != run.start + run.bytes) plan.Read(1, std::exchange(run, {.start = *source}));
    run.bytes += length;
  });
  plan.Read(1, run);
  return true;
}

// `matrix` is row-major, and padded to whole fractals both ways.
template <typename T>
void StoreTransposed(const std::byte* matrix, int64_t row_bytes, Fractals fractals, bool is_b,
                     std::byte* to) {
  constexpr int kWidth = kBlockBytes / sizeof(T);
  for (int64_t down = 0; down < fractals.down; ++down) {
    for (int64_t across = 0; across < fractals.across; ++across) {
      const int64_t number = is_b ? down * fractals.across + across : across * fractals.down + down;
      const std::byte* from =
          matrix + down * kWidth * row_bytes + across * kFractalRows * sizeof(T);
      for (int i = 0; i < kFractalRows; ++i) {
        for (int j = 0; j < kWidth; ++j) {
          std::memcpy(to + number * kFractalBytes + i * kBlockBytes + j * sizeof(T),
                      from + j * row_bytes + i * sizeof(T), sizeof(T));
        }
      }
    }
  }
}

uint64_t ExecuteImageToColumn(const Run& run) {
  const Plan& plan = run.plan;
  const Part part(plan);
  const int64_t row_bytes = RoundUp(part.row_bytes(), 2 * kBlockBytes);
  std::vector<std::byte> matrix(RoundUp(part.rows(), kFractalRows) * row_bytes);
  const auto padding = Broadcast(plan.instruction.scalar, plan.TypeOf(0));
  part.ForEachPixel([&](int64_t row, int64_t column, int64_t bytes, std::optional<int64_t> source) {
    const void* from = padding.data();
    if (source) from = run.AddressOf(1) + *source;
    std::memcpy(&matrix[row * row_bytes + column], from, bytes);
  });

  const Fractals fractals = FractalsOf(plan, part);
  std::byte* to = run.AddressOf(0);
  if (Transposes(plan, part)) {
    const auto store =
        SizeOf(plan.TypeOf(0)) == 2 ? StoreTransposed<uint16_t> : StoreTransposed<uint32_t>;
    store(matrix.data(), row_bytes, fractals, plan.MemoryOf(0) == Memory::L0B, to);
    return 0;
  }
  for (int64_t row = 0; row < fractals.down * kFractalRows; ++row) {
    for (int64_t across = 0; across < fractals.across; ++across) {
      std::memcpy(to + (row / kFractalRows * fractals.across + across) * kFractalBytes +
                      row % kFractalRows * kBlockBytes,
                  &matrix[row * row_bytes + across * kBlockBytes], kBlockBytes);
    }
  }
  return 0;
}

}  // namespace

extern const Family kImageToColumn = {PrepareImageToColumn, ExecuteImageToColumn};

}  // namespace vnpu::compute
