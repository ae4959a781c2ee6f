#include "client/ascendc/kernel/matmul/transfer.h"

#include "vnpu/ascendc/sync.h"

namespace vnpu::ascendc::matmul {
namespace {

// The kernel's atomic mode does not apply.
void CopyRows(Operand to, Operand from, int64_t pieces, int64_t bytes, int64_t to_stride,
              Line line) {
  Instruction copy = Instruction::Of(Kind::kCopy, Atomic::kNone);
  if (to.memory == Memory::UB && bytes % kBlock != 0)
    copy.mode = static_cast<uint8_t>(Padding::kScalar);
  to.type = from.type = DataType::kUint8;
  to.stride = to_stride;
  from.stride = bytes;
  copy.operands[0] = to;
  copy.operands[1] = from;
  copy.repeat = pieces;
  copy.count = bytes;
  Post(copy, line);
}

// The kernel cannot know that MTE2 fills its tensor, which may come from any kind of queue.
void AwaitUsersOfUb(Line line) {
  PostHandoff(Event::V_MTE2, line);
  PostHandoff(Event::MTE3_MTE2, line);
}

}  // namespace

void CopyFromUb(const Operand& to, const Place& from, Line line) {
  PostHandoff(Event::V_MTE3, line);
  CopyRows(to, from.operand, 1, from.bytes, 0, line);
  PostHandoff(Event::MTE3_V, line);
}

void CopyToUb(const Operand& to, const Operand& from, int64_t bytes, Line line) {
  AwaitUsersOfUb(line);
  CopyRows(to, from, 1, bytes, 0, line);
}

void CopyTileToUb(const Target& to, const Operand& from, const Tile& tile, Line line) {
  const auto bytes = [&](int64_t elements) { return BytesFor(to.data.type, elements); };
  const Operand start = to.sequential ? to.data : Skip(to.data, to.OffsetOf(tile.start));
  const int64_t own_stride = to.StrideOf(tile.size);
  if (to.sequential || to.stride == own_stride) {
    return CopyToUb(start, from, bytes(to.ElementsOf(tile.size)), line);
  }
  AwaitUsersOfUb(line);
  if (to.nz()) {
    return CopyRows(start, from, CeilDiv(tile.size.n, to.Unit()), bytes(own_stride * to.Unit()),
                    bytes(to.stride * to.Unit()), line);
  }
  if (bytes(to.stride) % kBlock != 0) {
    NotImplemented(
        "GetTensorC into rows in UB that are not whole blocks of 32 bytes, but with ND_ALIGN",
        line);
  }
  CopyRows(start, from, tile.size.m, bytes(own_stride), bytes(to.stride), line);
}

}  // namespace vnpu::ascendc::matmul
