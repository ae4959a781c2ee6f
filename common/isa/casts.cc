#include "common/isa/casts.h"

namespace vnpu {

EnumSet<Rounding> RoundingsOnA2(DataType from, DataType to) {
  using enum DataType;
  using enum Rounding;
  constexpr EnumSet<Rounding> kExact{Rounding::kNone};
  constexpr EnumSet<Rounding> kStated{kRint, kFloor, kCeil, kRound, kTrunc};
  constexpr EnumSet<Rounding> kEither = kExact | kStated;
  constexpr EnumSet<Rounding> kAll = kEither | EnumSet<Rounding>{kOdd};
  static constexpr struct {
    EnumSet<DataType> from;
    EnumSet<DataType> to;
    EnumSet<Rounding> modes;
  } kCasts[] = {
      {{kHalf, kBfloat16, kInt16}, {kFloat}, kExact},
      {{kFloat, kInt32}, {kHalf}, kAll},  // From int32, the mode has no effect.
      {{kFloat}, {kFloat, kBfloat16, kInt16, kInt32, kInt64}, kStated},
      {{kHalf}, {kInt4, kInt8, kUint8}, kEither},
      {{kHalf}, {kInt16, kInt32}, kStated},
      {{kBfloat16}, {kInt32}, kStated},
      {{kInt4, kInt8, kUint8}, {kHalf}, kExact},
      {{kInt16}, {kHalf}, kEither},
      {{kInt32}, {kFloat}, kEither},
      {{kInt32}, {kInt16, kInt64}, kExact},
      {{kInt64}, {kInt32}, kExact},
      {{kInt64}, {kFloat}, kStated},
  };
  for (const auto& cast : kCasts) {
    if (cast.from.Has(from) && cast.to.Has(to)) return cast.modes;
  }
  return {};
}

}  // namespace vnpu
