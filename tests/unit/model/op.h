// One instruction of the reference model, and the bytes that it touches.
#pragma once

#include <bitset>
#include <optional>

#include "common/isa/arguments.h"
#include "tests/unit/model/reference.h"

namespace vnpu::test {

inline constexpr int kCacheLine = 64;

// A moment is known by the set of all moments up to it, so a union is an edge and its closure.
using Past = std::bitset<512>;

struct Op {
  const Instruction* in = nullptr;
  int client = 0;
  int core = 0;
  size_t number = 0;        // Its place in `ops`, and the bit that stands for its completion.
  Pipe pipe = Pipe::kNone;  // kNone: the issuer runs it.
  bool piped = false;       // A pipe client issued it.
  Bytes reads;
  Bytes writes;
  std::optional<Past> issued;
  std::optional<Past> started;
  std::optional<Past> done;
  Past inserted;  // What auto-sync or L0C made it, and so its pipe, wait for.
  Bytes results;  // Its fractals of L0C.
  UnitFlag unit_flag = UnitFlag::kOff;

  template <typename T>
  bool Is(Kind kind, T op) const {
    return in->Is(kind, op);
  }
  bool IsSet() const { return Is(Kind::kFlag, SyncOp::kSet); }
  bool IsWait() const { return Is(Kind::kFlag, SyncOp::kWait); }
  bool IsScalar() const { return in->kind == Kind::kScalar; }
  bool IsScalarGm() const { return IsScalar() && in->operands[0].memory == Memory::GM; }
  bool IsCached() const { return IsScalarGm() && !in->Has(kUncached); }
  bool IsAtomic() const { return in->kind == Kind::kCopy && !Is(Kind::kCopy, Atomic::kNone); }
  bool IsMeeting() const {
    return Is(Kind::kCounter, CounterOp::kSyncAll) || Is(Kind::kSlot, SlotOp::kSyncAll);
  }
  bool IsBarrier() const {
    return in->kind == Kind::kBarrier || in->kind == Kind::kSlot || IsMeeting();
  }
  // Later work of its pipe starts only once it is done.
  bool Holds() const {
    return IsWait() || IsBarrier() || Is(Kind::kCounter, CounterOp::kWait) ||
           Is(Kind::kMutex, SyncOp::kWait);
  }
  bool HoldsIssuer() const { return pipe == Pipe::kNone || (pipe == Pipe::S && Holds()); }
  bool Before(const Past& moment) const { return moment[number]; }
};

inline Bytes Span(Memory memory, int64_t begin, int64_t size) {
  return ~Bytes() >> (Bytes().size() - size) << (begin + (memory == Memory::GM ? 0 : kDataBytes));
}

// Of a matrix with one band of 16 rows.
inline Bytes Fractals(const Operand& results, int64_t columns) {
  return Span(Memory::L0C, kLocalBytes + results.offset / 1024, columns / 16);
}

inline Bytes BytesOf(const Instruction& in, int i) {
  const Operand& operand = in.operands[i];
  const int size = SizeOf(operand.type);
  const auto at = [&](int64_t offset, int64_t bytes) {
    return Span(operand.memory, operand.offset + offset, bytes);
  };
  Bytes bytes;
  if (in.kind == Kind::kScalar) return at(0, size);
  if (in.kind == Kind::kAccess) return at(0, in.count);
  if (in.kind == Kind::kVector && !in.Has(kMasked)) return at(0, in.count * size);
  for (uint32_t repeat = 0; repeat < in.repeat; ++repeat) {
    if (in.kind == Kind::kCopy) bytes |= at(repeat * operand.stride, in.count);
    for (int lane = 0; lane < 64; ++lane) {
      if ((in.mask[0] >> lane & 1) == 0) continue;
      const int64_t block = repeat * operand.stride + lane * size / 32 * operand.block_stride;
      bytes |= at(block * 32 + lane * size % 32, size);
    }
  }
  return bytes;
}

inline Bytes LineOf(const Op& scalar) {
  return Span(Memory::GM, scalar.in->operands[0].offset / kCacheLine * kCacheLine, kCacheLine);
}

inline Bytes Visible(const Op& a, const Op& b, const Bytes& bytes) {
  return a.core == b.core ? bytes : bytes & Span(Memory::GM, 0, kDataBytes);
}

inline Bytes Conflict(const Op& a, const Op& b) {
  if (a.writes.none() && b.writes.none()) return {};
  if (a.IsAtomic() && b.IsAtomic()) return {};
  return Visible(a, b, (a.writes & (b.reads | b.writes)) | (b.writes & a.reads));
}

}  // namespace vnpu::test
