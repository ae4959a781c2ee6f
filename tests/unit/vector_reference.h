// Every vector operation, an element at a time, noting the bytes that it touches.
#pragma once

#include <array>
#include <cstddef>
#include <set>
#include <vector>

#include "server/compute/compute.h"
#include "tests/unit/number_reference.h"

namespace vnpu::reference {

using Bytes = std::vector<std::byte>;

inline uint64_t GetBits(const Bytes& memory, int64_t first_bit, int bits) {
  uint64_t value = 0;
  for (int i = 0; i < bits; i += 8) {
    value |= std::to_integer<uint64_t>(memory.at((first_bit + i) / 8)) << i;
  }
  return value >> first_bit % 8 & Ones(bits);
}

inline void SetBits(Bytes& memory, int64_t first_bit, int bits, uint64_t value) {
  const auto mask = static_cast<std::byte>(Ones(bits) << first_bit % 8);
  for (int i = 0; i < bits; i += 8) {
    std::byte& byte = memory.at((first_bit + i) / 8);
    byte = (byte & ~mask) | (static_cast<std::byte>(value >> i << first_bit % 8) & mask);
  }
}

struct Footprint {
  std::set<int64_t> bytes;
  bool read = false;
  bool written = false;
};

class VectorUnit {
 public:
  Bytes memory;
  compute::Registers registers;
  std::array<Footprint, kMaxOperands> footprints;
  uint64_t value = 0;

  void Run(const Instruction& instruction) {
    using enum VectorOp;
    in_ = instruction;
    op_ = static_cast<VectorOp>(in_.op);
    footprints = {};
    value = 0;
    const bool by_source = Within(kCompare, kCompares) ||
                           (Within(kCast, kMulCast) && SizeOf(Type(1)) > SizeOf(Type(0)));
    width_ = 256 / SizeOf(Type(by_source ? 1 : 0));
    if (Within(kReduceSum, kReduceMin)) return ReduceAll();
    if (Within(kWholeReduceSum, kPairReduceSum)) return ReduceGroups();
    if (Within(kBrcb, kReadRegister) && op_ != kGather) return Rearrange();
    for (const Repeat& repeat : Repeats()) {
      std::vector<uint64_t> results;
      results.reserve(repeat.lanes.size());
      for (const int lane : repeat.lanes) results.push_back(Compute(repeat, lane));
      const bool to_register = in_.operands[0].memory == Memory::kNone;
      if (to_register) registers.compare[0] = registers.compare[1] = 0;
      for (size_t i = 0; i < results.size(); ++i) {
        const int lane = repeat.lanes[i];
        if (to_register) {
          registers.compare[lane / 64] |= results[i] << lane % 64;
        } else if (Within(kCompare, kCompares)) {
          Write(0, repeat.number * width_ + lane, 1, results[i]);
        } else {
          Write(0, Place(0, repeat, lane), BitsIn(Type(0)), results[i]);
        }
      }
    }
  }

 private:
  struct Repeat {
    int64_t number;
    std::vector<int> lanes;
    int64_t row = -1;  // If there are rows, `number` counts within one.
  };

  struct Found {
    Real value;
    int64_t index;
  };

  bool Within(VectorOp first, VectorOp last) const { return op_ >= first && op_ <= last; }
  DataType Type(int operand) const { return in_.operands[operand].type; }

  std::vector<Repeat> Repeats() const {
    const bool gather_mask = op_ == VectorOp::kGatherMask;
    const bool counted = in_.count > 0 || !(in_.Has(kMasked) || gather_mask);
    const bool rows = counted && (gather_mask || (op_ == VectorOp::kCopy && in_.Has(kMasked)));
    std::vector<Repeat> repeats;
    for (int64_t row = 0; row < (rows ? in_.repeat : 1); ++row) {
      for (int64_t r = 0; counted ? r * width_ < in_.count : r < in_.repeat; ++r) {
        Repeat repeat = {r, {}, rows ? row : -1};
        for (int lane = 0; lane < width_; ++lane) {
          if (counted
                  ? r * width_ + lane < in_.count
                  : gather_mask || (lane < 128 && (in_.mask[lane / 64] >> lane % 64 & 1) != 0)) {
            repeat.lanes.push_back(lane);
          }
        }
        if (!repeat.lanes.empty()) repeats.push_back(repeat);
      }
    }
    return repeats;
  }

  // In bits from the start of the operand, as are the places below.
  int64_t Place(int index, const Repeat& repeat, int64_t lane) const {
    const Operand& operand = in_.operands[index];
    const int bits = BitsIn(operand.type);
    if (!in_.Has(kMasked) && op_ != VectorOp::kGatherMask) {
      return (repeat.number * width_ + lane) * bits;
    }
    if (repeat.row >= 0) lane += repeat.number * width_;
    const int64_t outer = repeat.row >= 0 ? repeat.row : repeat.number;
    const int per_block = 256 / bits;
    return 256 * (outer * operand.stride + lane / per_block * operand.block_stride) +
           lane % per_block * bits;
  }

  int64_t Touch(int operand, int64_t place, int bits) {
    place += 8 * in_.operands[operand].offset;
    for (int i = 0; i < bits; i += 8) footprints[operand].bytes.insert((place + i) / 8);
    return place;
  }
  uint64_t Read(int operand, int64_t place, int bits) {
    footprints[operand].read = true;
    return GetBits(memory, Touch(operand, place, bits), bits);
  }
  void Write(int operand, int64_t place, int bits, uint64_t element) {
    footprints[operand].written = true;
    SetBits(memory, Touch(operand, place, bits), bits, element);
  }
  uint64_t Lane(int operand, const Repeat& repeat, int lane) {
    return Read(operand, Place(operand, repeat, lane), BitsIn(Type(operand)));
  }

  uint64_t Compute(const Repeat& repeat, int lane) {
    using enum VectorOp;
    const int64_t number = repeat.number * width_ + lane;
    if (op_ == kDuplicate) return in_.scalar;
    if (op_ == kCreateVecIndex) {
      if (!IsFloating(Type(0))) return in_.scalar + number;
      const auto first = static_cast<double>(ValueOf(in_.scalar, Type(0)));
      return Converted(first + static_cast<double>(number), Type(0), Rounding::kRint);
    }
    if (op_ == kGather) {
      const int64_t byte = static_cast<uint32_t>(in_.scalar) + Read(2, 32 * number, 32);
      return Read(1, byte / SizeOf(Type(1)) * BitsIn(Type(1)), BitsIn(Type(1)));
    }
    if (op_ == kSelect) {
      const bool bit = in_.operands[1].memory == Memory::kNone
                           ? (registers.compare[lane / 64] >> lane % 64 & 1) != 0
                           : Read(1, in_.mode == 0 ? lane : number, 1) != 0;
      const uint64_t chosen = Lane(2, repeat, lane);
      uint64_t other = in_.mode == 1 ? in_.scalar : registers.compare[0];
      if (in_.mode % 2 == 0) other = Lane(3, repeat, lane);
      return bit ? chosen : other;
    }
    const uint64_t a = Lane(1, repeat, lane);
    const uint64_t b = in_.operands[2].memory == Memory::UB ? Lane(2, repeat, lane)
                                                            : in_.scalar & Ones(BitsIn(Type(1)));
    const Real x = ValueOf(a, Type(1));
    const Real y = ValueOf(b, Type(1));
    if (op_ == kCopy) return a;
    if (op_ == kNot) return ~a;
    if (op_ == kAnd) return a & b;
    if (op_ == kOr) return a | b;
    if (Within(kCompare, kCompares)) {
      return std::array{(x < y), (x > y), x == y, x <= y, x >= y, x != y}[in_.mode] ? 1 : 0;
    }
    if (Within(kCast, kMulCast)) return Convert(x, y);
    if (!IsFloating(Type(0))) return IntegerResult(a, b, x, y);
    const bool accumulates = op_ == kAxpy || Within(kMulAddDst, kMulAddRelu);
    const Real d = accumulates ? ValueOf(Lane(0, repeat, lane), Type(0)) : 0;
    return Nearest(FloatResult(d, x, y), Type(0));
  }

  static Real Relu(Real x) { return x > 0 || std::isnan(x) ? x : 0; }
  static Real AsFloat(Real x) { return static_cast<float>(x); }

  uint64_t Convert(Real x, Real y) const {
    using enum VectorOp;
    const auto rounding = static_cast<Rounding>(in_.mode);
    const Real scale = ValueOf(in_.scalar, DataType::kHalf);
    if (op_ == kCast && Type(0) == Type(1) && in_.mode != 0) x = ToIntegral(x, rounding);
    if (op_ == kCastDequant) x *= scale;
    if (op_ == kAddDeqRelu) x = Relu((x + y) * scale);
    if (op_ == kAddReluCast) x = Relu(static_cast<double>(x + y));
    if (op_ == kSubReluCast) x = Relu(static_cast<double>(x - y));
    if (op_ == kMulCast) x *= y;
    return Converted(x, Type(0), rounding);
  }

  Real FloatResult(Real d, Real x, Real y) const {
    using enum VectorOp;
    switch (op_) {  // clang-format off
      case kAdd: case kAdds: return x + y;
      case kSub: return x - y;
      case kMul: case kMuls: return x * y;
      case kDiv: return x / y;
      case kMax: case kMaxs: return std::isnan(x) || x > y ? x : y;
      case kMin: case kMins: return std::isnan(x) || x < y ? x : y;
      case kAbs: return std::abs(x);
      case kRelu: return Relu(x);
      case kExp: return std::exp(x);
      case kLn: return std::log(x);
      case kSqrt: return std::sqrt(x);
      case kRsqrt: return 1 / std::sqrt(x);
      case kReciprocal: return 1 / x;
      case kLeakyRelu: return x < 0 ? x * y : x;
      case kAddRelu: return Relu(x + y);
      case kSubRelu: return Relu(x - y);
      case kAxpy: case kMulAddDst: return AsFloat(AsFloat(x * y) + d);
      case kFusedMulAdd: return AsFloat(AsFloat(x * d) + y);
      default: return Relu(AsFloat(AsFloat(x * d) + y));
    }  // clang-format on
  }

  uint64_t IntegerResult(uint64_t a, uint64_t b, Real x, Real y) const {
    using enum VectorOp;
    const auto wrap = [](Real r) {
      return r < 0 ? -static_cast<uint64_t>(-r) : static_cast<uint64_t>(r);
    };
    const auto relu = [&](uint64_t bits) { return ValueOf(bits, Type(0)) > 0 ? bits : 0; };
    const Real shifted = std::ldexp(x, -static_cast<int>(std::min<uint64_t>(b, 100)));
    const auto quotient = [&] { return std::trunc((x - std::fmod(x, y)) / y); };
    switch (op_) {  // clang-format off
      case kAdd: case kAdds: return a + b;
      case kSub: return a - b;
      case kMul: case kMuls: return a * b;
      case kDiv: return b == 0 ? ~uint64_t{0} : wrap(quotient());
      case kMax: case kMaxs: return x > y ? a : b;
      case kMin: case kMins: return x < y ? a : b;
      case kAbs: return wrap(std::abs(x));
      case kRelu: return relu(a);
      case kAddRelu: return relu(a + b);
      case kSubRelu: return relu(a - b);
      case kShiftLeft: return b < 64 ? a << b : 0;
      case kShiftRight: return wrap(std::floor(shifted));
      default: return wrap(std::floor(shifted) + (shifted - std::floor(shifted) >= 0.5L ? 1 : 0));
    }  // clang-format on
  }

  // 0 for a sum, 1 for a maximum and 2 for a minimum.
  int Reduction() const { return (in_.op - static_cast<int>(VectorOp::kReduceSum)) % 3; }

  Real Tree(const std::vector<Real>& values, size_t first, size_t count) const {
    if (count == 1) return values[first];
    const size_t left = std::bit_ceil(count) / 2;
    return Rounded(Tree(values, first, left) + Tree(values, first + left, count - left), Type(0));
  }

  Found Best(const std::vector<Found>& all) const {
    Found best = all.at(0);
    for (const Found& next : all) {
      if (std::isnan(next.value)) return next;
      if (Reduction() == 1 ? next.value > best.value : next.value < best.value) best = next;
    }
    return best;
  }

  // The index is -1 if no lane of the group takes part.
  Found Reduce(const Repeat& repeat, int first, int count) {
    std::vector<Real> values(count);
    std::vector<Found> found;
    for (const int lane : repeat.lanes) {
      if (lane < first || lane >= first + count) continue;
      values[lane - first] = ValueOf(Lane(1, repeat, lane), Type(1));
      found.push_back({values[lane - first], lane});
    }
    if (found.empty()) return {0, -1};
    return Reduction() == 0 ? Found{Tree(values, 0, count), 0} : Best(found);
  }

  // `slot` counts results.
  void WriteFound(int operand, int64_t slot, const Found& found, ResultOrder order) {
    const int bits = BitsIn(Type(1));
    const uint64_t element = Nearest(found.value, Type(1));
    if (order == ResultOrder::kOnlyValue) return Write(operand, slot * bits, bits, element);
    if (order == ResultOrder::kOnlyIndex) return Write(operand, slot * 32, 32, found.index);
    const int value_at = order == ResultOrder::kValueIndex ? 0 : 1;
    Write(operand, (2 * slot + value_at) * bits, bits, element);
    Write(operand, (2 * slot + 1 - value_at) * bits, bits, found.index);
  }

  void Remember(const std::vector<Found>& all) {
    registers.extreme = Nearest(Best(all).value, Type(1));
    registers.extreme_index = Best(all).index;
  }

  void ReduceAll() {
    std::vector<Found> found;
    for (const Repeat& repeat : Repeats()) found.push_back(Reduce(repeat, 0, width_));
    if (found.empty()) return;
    const ResultOrder order = Reduction() == 0 ? ResultOrder::kOnlyValue : ResultOrder::kValueIndex;
    std::vector<Real> sums;
    Real running = 0;
    for (size_t i = 0; i < found.size(); ++i) {
      if (in_.operands[2].memory == Memory::UB) WriteFound(2, i, found[i], order);
      found[i].index += i * width_;
      sums.push_back(found[i].value);
      running = Rounded(running + found[i].value, Type(0));
    }
    if (Reduction() == 0) {
      const Real sum = in_.Has(kMasked) ? Tree(sums, 0, sums.size()) : running;
      registers.sum = Nearest(sum, Type(0));
      return WriteFound(0, 0, {sum, 0}, order);
    }
    Remember(found);
    WriteFound(0, 0, Best(found), in_.mode == 1 ? order : ResultOrder::kOnlyValue);
  }

  void ReduceGroups() {
    const bool whole = op_ <= VectorOp::kWholeReduceMin;
    const int groups = whole ? 1 : op_ == VectorOp::kPairReduceSum ? width_ / 2 : 8;
    const bool indexed = whole && Reduction() != 0;
    const int64_t stride = in_.Has(kMasked) ? in_.operands[0].stride : 1;
    std::vector<Found> all;
    for (const Repeat& repeat : Repeats()) {
      std::vector<Found> found(groups);
      for (int g = 0; g < groups; ++g)
        found[g] = Reduce(repeat, g * width_ / groups, width_ / groups);
      for (int g = 0; g < groups; ++g) {
        if (found[g].index < 0) continue;
        WriteFound(0, repeat.number * stride * groups + g, found[g],
                   indexed ? static_cast<ResultOrder>(in_.mode) : ResultOrder::kOnlyValue);
      }
      all.push_back({found[0].value, repeat.number * width_ + found[0].index});
    }
    if (indexed && !all.empty()) Remember(all);
  }

  void Rearrange() {
    using enum VectorOp;
    const int bits = BitsIn(Type(0));
    const Operand& dst = in_.operands[0];
    if (op_ == kGetCmpMask || op_ == kSetCmpMask) {
      for (const int word : {0, 1}) {
        if (op_ == kGetCmpMask) Write(0, 64 * word, 64, registers.compare[word]);
        if (op_ == kSetCmpMask) registers.compare[word] = Read(1, 64 * word, 64);
      }
    } else if (op_ == kReadRegister) {
      value = std::array{registers.compare[0], registers.compare[1], registers.sum,
                         registers.extreme, registers.extreme_index}[in_.mode];
    } else if (op_ == kTranspose) {
      const uint64_t size = in_.mask[0] * in_.mask[1];
      for (uint64_t i = 0; i < in_.repeat * size; ++i) {
        const uint64_t to =
            i / size * size + i % in_.mask[1] * in_.mask[0] + i % size / in_.mask[1];
        Write(0, to * bits, bits, Read(1, i * bits, bits));
      }
    } else if (op_ == kGatherMask) {
      for (const Repeat& repeat : Repeats()) GatherMask(repeat);
    } else {
      for (int64_t block = 0; block < 8 * in_.repeat; ++block) {
        const int64_t to = 256 * (block / 8 * dst.stride + block % 8 * dst.block_stride);
        for (int i = 0; i < 256; i += bits) {
          const int64_t from = op_ == kBrcb ? block * bits : 8 * Read(2, 32 * block, 32) + i;
          Write(0, to + i, bits, Read(1, from / bits * bits, bits));
        }
      }
    }
  }

  void GatherMask(const Repeat& repeat) {
    const int bits = BitsIn(Type(0));
    const int64_t pattern =
        repeat.row < 0 ? 256 * repeat.number * in_.operands[2].stride
                       : 256 * repeat.row * in_.operands[2].stride + repeat.number * width_;
    for (const int lane : repeat.lanes) {
      const uint64_t element = Lane(1, repeat, lane);
      bool kept = in_.mode <= 2 ? lane % 2 == in_.mode - 1 : lane % 4 == in_.mode - 3;
      if (in_.mode == 0) kept = Read(2, pattern + lane, 1) != 0;
      if (kept || in_.mode == 7) Write(0, value++ * bits, bits, element);
    }
  }

  Instruction in_;
  VectorOp op_ = {};
  int width_ = 0;
};

}  // namespace vnpu::reference
