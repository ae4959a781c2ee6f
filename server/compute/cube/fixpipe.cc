// Fixpipe. The two types say how it converts: to its own type not at all, from float to a 16-bit
// type by rounding, and otherwise by a scale: `scalar`, or one for each column in the third
// operand.
#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

#include "server/compute/copy.h"
#include "server/compute/cube/fractal.h"
#include "server/compute/family.h"
#include "server/compute/quantisation.h"

namespace vnpu::compute {
namespace {

using enum DataType;

enum FixpipeOperand : uint8_t { kDestination, kSource, kScales };

// The destination is cut into columns of this many elements; a row-major one is a single column.
class Columns {
 public:
  Columns(const FixpipeArguments& how, DataType type) : how_(how), size_(SizeOf(type)) {
    if (how.nz) width_ = how.channel_split ? kFractalRows / 2 : std::max(16, kBlockBytes / size_);
  }

  // How many elements of each row it gets.
  int64_t n() const { return how_.nz ? RoundUp(how_.n, step()) : how_.n; }
  // How many of them are always side by side.
  int step() const { return how_.channel_split ? kFractalRows / 2 : kFractalRows; }

  int64_t PlaceOf(int64_t row, int64_t element) const {
    if (!how_.nz) return (row * how_.destination_stride + element) * size_;
    const int64_t column = element / width_;
    const int64_t width = std::min<int64_t>(width_, n() - column * width_);
    return column * column_stride() + (row * width + element % width_) * size_;
  }

  void AddTo(Plan& plan) const {
    if (!how_.nz) {
      return plan.Write(kDestination,
                        Footprint{how_.n * size_, {how_.m, how_.destination_stride * size_}});
    }
    // An 8-bit matrix whose n is an odd multiple of 16 ends in a narrower column.
    const int64_t whole = n() / width_;
    plan.Write(kDestination, Footprint{how_.m * width_ * size_, {whole, column_stride()}});
    plan.Write(kDestination, Footprint{.bytes = how_.m * (n() % width_) * size_,
                                       .start = whole * column_stride()});
    plan.uses[kDestination].alignment = kBlockBytes;
  }

 private:
  int64_t column_stride() const { return how_.destination_stride * kBlockBytes; }

  const FixpipeArguments& how_;
  const int size_;
  int width_ = 0;
};

bool ScalesSums(const Plan& plan) {
  return SizeOf(plan.TypeOf(kDestination)) == 1 ||
         (plan.TypeOf(kSource) == kInt32 && plan.TypeOf(kDestination) == kHalf);
}

bool CheckArguments(const Plan& plan, const FixpipeArguments& how) {
  const bool to_gm = plan.MemoryOf(kDestination) == Memory::GM;
  if (static_cast<int>(how.unit_flag) == 1) {
    return Refuse(plan.why, "unit_flag is 1; it must be 0, 2 or 3");
  }
  if (!to_gm && (!how.nz || how.atomic != Atomic::kNone)) {
    return Refuse(plan.why, "a result in L1 must be nz, and cannot be atomic");
  }
  if (how.channel_split && (!how.nz || plan.TypeOf(kDestination) != kFloat)) {
    return Refuse(plan.why, "channel_split needs a float destination that is nz");
  }
  if (how.destination_stride == 0 && (how.nz ? how.n > 2 * kFractalRows : how.m > 1)) {
    return Refuse(plan.why, "destination_stride is 0, so its {} would overwrite each other",
                  how.nz ? "columns" : "rows");
  }
  if (!plan.Has(kScales)) return true;
  return plan.CheckType(kScales, {kUint64}) &&
         (ScalesSums(plan) || Refuse(plan.why, "a conversion between these types takes no scales"));
}

bool PrepareFixpipe(Plan& plan) {
  const auto how = plan.arguments<FixpipeArguments>();
  const TypeSet results = plan.TypeOf(kSource) == kFloat
                              ? TypeSet{kInt8, kUint8, kHalf, kBfloat16, kFloat}
                              : TypeSet{kInt8, kUint8, kHalf, kInt32};
  if (!plan.CheckType(kDestination, results) || !CheckArguments(plan, how)) return false;
  if (how.m * how.n == 0) return true;
  Columns(how, plan.TypeOf(kDestination)).AddTo(plan);
  plan.uses[kDestination].read = plan.uses[kDestination].atomic = how.atomic != Atomic::kNone;
  plan.Read(kSource,
            Footprint{how.m * kResultRowBytes,
                      {CeilDiv(how.n, kFractalRows), how.source_stride * kResultRowBytes}});
  if (plan.Has(kScales)) plan.Read(kScales, Footprint{how.n * SizeOf(kUint64)});
  return true;
}

// Converts one row of a fractal.
class RowConverter {
 public:
  RowConverter(const Plan& plan, const FixpipeArguments& how)
      : from_(plan.TypeOf(kSource)),
        to_(plan.TypeOf(kDestination)),
        relu_(how.relu),
        scaled_(ScalesSums(plan)) {}

  void Convert(const std::byte* from, const Scale* scales, std::byte* to) const {
    float values[kFractalRows];
    std::memcpy(values, from, sizeof(values));
    for (int i = 0; (relu_ || scaled_) && i < kFractalRows; ++i) {
      const auto integer = std::bit_cast<int32_t>(values[i]);
      if (relu_ && (from_ == kInt32 ? integer < 0 : values[i] < 0)) values[i] = 0;
      if (scaled_) values[i] = Unpack(values[i], scales[i]) * scales[i].factor;
    }
    const auto* bytes = reinterpret_cast<const std::byte*>(values);
    if (to_ == from_) {
      std::memcpy(to, bytes, sizeof(values));
    } else if (SizeOf(to_) == 2) {
      (to_ == kHalf ? BestKernels().float_to_half : BestKernels().float_to_bfloat16)(to, bytes, 1);
    } else {
      for (int i = 0; i < kFractalRows; ++i) to[i] = Quantise(values[i], scales[i], to_);
    }
  }

 private:
  float Unpack(float bits, const Scale& scale) const {
    if (from_ == kFloat) return bits;
    const auto integer = std::bit_cast<int32_t>(bits);
    return static_cast<float>(
        scale.shift == 0 ? integer : std::clamp(integer >> scale.shift, INT16_MIN, INT16_MAX));
  }

  const DataType from_;
  const DataType to_;
  const bool relu_;
  const bool scaled_;
};

// One for each column. They are read first, because the result may overwrite them in L1.
std::vector<Scale> ScalesOf(const Run& run, int64_t n) {
  std::vector<Scale> scales(RoundUp(n, kFractalRows), Scale(run.plan.instruction.scalar));
  for (int64_t i = 0; run.plan.Has(kScales) && i < n; ++i) {
    uint64_t bits = 0;
    std::memcpy(&bits, run.AddressOf(kScales) + i * sizeof(bits), sizeof(bits));
    scales[i] = Scale(bits);
  }
  return scales;
}

uint64_t ExecuteFixpipe(const Run& run) {
  const auto how = run.plan.arguments<FixpipeArguments>();
  const DataType type = run.plan.TypeOf(kDestination);
  const Columns columns(how, type);
  const RowConverter converter(run.plan, how);
  const std::vector<Scale> scales = ScalesOf(run, how.n);
  for (int64_t first = 0; first < how.n; first += kFractalRows) {
    const std::byte* from =
        run.AddressOf(kSource) + first / kFractalRows * how.source_stride * kResultRowBytes;
    const int64_t end = std::min(first + kFractalRows, columns.n());
    for (int64_t row = 0; row < how.m; ++row, from += kResultRowBytes) {
      std::byte converted[kResultRowBytes];
      converter.Convert(from, &scales[first], converted);
      for (int64_t element = first; element < end; element += columns.step()) {
        std::byte* to = run.AddressOf(kDestination) + columns.PlaceOf(row, element);
        const std::byte* part = converted + (element - first) * SizeOf(type);
        const int64_t bytes = std::min<int64_t>(columns.step(), end - element) * SizeOf(type);
        if (how.atomic == Atomic::kNone) {
          std::memcpy(to, part, bytes);
        } else {
          CombineAtomically(how.atomic, type, to, part, bytes);
        }
      }
    }
  }
  return 0;
}

}  // namespace

extern const Family kFixpipe = {PrepareFixpipe, ExecuteFixpipe};

}  // namespace vnpu::compute
