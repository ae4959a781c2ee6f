// The one instruction type, shared by the clients and the server. Its names are no public
// interface, but its layout is the protocol's packed form: fields keep their place, and new ones go
// at the end. C++17, because kernels include it too.
#pragma once

#include <cstdint>

#include "vnpu/types.h"

namespace vnpu {

// Each kind lists the fields that it uses; `op` holds the kind's own enum. All others are ignored,
// so a field gains a meaning only together with a new op or flag, which an older server refuses.
// The server reads them by name, through common/isa/views.h.
enum class Kind : uint8_t {
  kFlag,        // SyncOp; event, id
  kBarrier,     // BarrierOp; pipe
  kSlot,        // SlotOp; operands: GM workspace (none: the launch's own), optional UB workspace
  kCounter,     // CounterOp; mode, pipe, id
  kMutex,       // SyncOp, where kWait locks and kSet unlocks; pipe, id
  kCopy,        // Atomic; operands: destination, source; count bytes in each of `repeat` pieces;
                // mode is a Padding
  kVector,      // VectorOp; operands: destination, sources; count, or mask and repeat; scalar, mode
  kScalar,      // AccessOp; one operand; a write stores `scalar`, a read also returns up to
                // `count` bytes from the element on
  kCacheFlush,  // one operand, or none for the whole cache
  kAccess,      // AccessOp; pipe; count bytes of one operand, or no operand
  kFault,       // FindingKind; the site's note is the message
  kCube,        // CubeOp; operands and arguments as its row says
};

// The cube core's instructions, and the copies that lay out its matrices.
enum class CubeOp : uint8_t {
#define VNPU_CUBE(number, Name, ...) k##Name = (number),
#include "vnpu/detail/instructions.def"
};

enum class SyncOp : uint8_t { kSet, kWait };
enum class AccessOp : uint8_t { kRead, kWrite };

enum class BarrierOp : uint8_t {
  kPipe,
  kScalarFence,  // DataSyncBarrier: the issuer waits for its earlier scalar accesses.
};

// Loops over the int32 at the start of 32-byte slots in GM, each between two barriers.
enum class SlotOp : uint8_t {
  kIBSet,    // index is blockIdx, id is eventID; kMix
  kIBWait,   // likewise
  kSyncAll,  // The soft one; count is usedCores, or 0 for all; kMix
  // The parts of the library's other loops. Each covers `count` slots from slot `index`.
  kStore,         // Signals by storing `scalar`.
  kAdd,           // Signals by adding `scalar`.
  kAwaitEqual,    // Waits until each holds `scalar`.
  kAwaitAtLeast,  // Waits until each holds `scalar` or more.
};

enum class CounterOp : uint8_t { kSet, kWait, kSyncAll /* The hard one; kMix */ };

// The `mode` of a cross-core wait that takes a signal of any mode.
constexpr uint8_t kAnyMode = 255;

// What follows and precedes each piece that a copy writes to a local memory.
enum class Padding : uint8_t {
  kNone,
  // Both write pad_before bytes, the piece, pad_after bytes, and filler up to a 32-byte boundary.
  kScalar,        // All of it repeats `scalar`.
  kFirstElement,  // All of it repeats the piece's first element.
};

// Bits of Instruction::flags.
constexpr uint8_t kMix = 1;        // Slot, Counter: not isAIVOnly.
constexpr uint8_t kUncached = 2;   // Scalar: bypasses the scalar cache.
constexpr uint8_t kContinues = 4;  // Access: a further range of the previous one. See views.h too.
constexpr uint8_t kMasked = 8;     // Vector: the mask/repeat form.
constexpr uint8_t kKnownFlags = kMix | kUncached | kContinues | kMasked;

struct Operand {
  int64_t offset = 0;  // Bytes from the start of the allocation or local memory.
  int64_t limit = 0;   // The offset at which its tensor or workspace ends; 0 if unknown.
  int64_t stride = 0;  // Copy: bytes from piece to piece. Vector: blocks from repeat to repeat.
  uint32_t allocation = 0;
  Memory memory = Memory::kNone;  // kNone: the operand is absent.
  DataType type = DataType::kUint8;
  uint16_t block_stride = 0;  // Vector: blocks from one block of a repeat to the next.
};

constexpr int kMaxOperands = 4;

struct Instruction {
  Kind kind = Kind::kFlag;
  uint8_t op = 0;
  Pipe pipe = Pipe::kNone;
  Event event = {};
  uint8_t mode = 0;
  uint8_t flags = 0;
  uint8_t pad_before = 0;
  uint8_t pad_after = 0;
  uint32_t site = 0;
  int32_t id = 0;
  int64_t count = 0;
  uint32_t repeat = 0;
  int32_t index = 0;
  uint64_t scalar = 0;  // The bits of an element.
  uint64_t mask[2] = {};
  Operand operands[kMaxOperands] = {};

  template <typename Op>
  static constexpr Instruction Of(Kind kind, Op op) {
    Instruction instruction;
    instruction.kind = kind;
    instruction.op = static_cast<uint8_t>(op);
    return instruction;
  }

  template <typename Op>
  constexpr bool Is(Kind wanted_kind, Op wanted_op) const {
    return kind == wanted_kind && op == static_cast<uint8_t>(wanted_op);
  }

  constexpr bool Has(uint8_t flag) const { return (flags & flag) != 0; }
};

}  // namespace vnpu
