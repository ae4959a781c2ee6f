// The vocabulary of the virtual NPU. C++17, because kernels include it too.
// Enumerators are numbered as in the protocol.
#pragma once

#include <cstdint>

namespace vnpu {

enum class Pipe : uint8_t { kNone, S, V, M, MTE1, MTE2, MTE3, FIX, ALL };

// SOURCE_DESTINATION: the destination pipe waits for the source pipe.
enum class Event : uint8_t {
  S_V = 0x12,
  S_MTE2 = 0x15,
  S_MTE3 = 0x16,
  V_S = 0x21,
  V_M = 0x23,
  V_MTE1 = 0x24,
  V_MTE2 = 0x25,
  V_MTE3 = 0x26,
  M_S = 0x31,
  M_V = 0x32,
  M_MTE1 = 0x34,
  M_MTE2 = 0x35,
  M_FIX = 0x37,
  MTE1_V = 0x42,
  MTE1_M = 0x43,
  MTE1_MTE2 = 0x45,
  MTE1_MTE3 = 0x46,
  MTE1_FIX = 0x47,
  MTE2_S = 0x51,
  MTE2_V = 0x52,
  MTE2_M = 0x53,
  MTE2_MTE1 = 0x54,
  MTE2_MTE3 = 0x56,
  MTE2_FIX = 0x57,
  MTE3_S = 0x61,
  MTE3_V = 0x62,
  MTE3_MTE1 = 0x64,
  MTE3_MTE2 = 0x65,
  FIX_S = 0x71,
  FIX_M = 0x73,
  FIX_MTE1 = 0x74,
  FIX_MTE2 = 0x75,
  FIX_MTE3 = 0x76,
};

constexpr Pipe SourceOf(Event event) { return static_cast<Pipe>(static_cast<int>(event) >> 4); }
constexpr Pipe DestinationOf(Event event) {
  return static_cast<Pipe>(static_cast<int>(event) & 15);
}

// BT is the cube's bias table, and FB holds the scales that Fixpipe quantises with.
enum class Memory : uint8_t { kNone, GM, UB, L1, L0A, L0B, L0C, BT, FB };
inline constexpr int kMemoryCount = static_cast<int>(Memory::FB) + 1;

enum class DataType : uint8_t {
  kUint8,
  kInt8,
  kUint16,
  kInt16,
  kUint32,
  kInt32,
  kUint64,
  kInt64,
  kHalf,
  kBfloat16,
  kFloat,
  kDouble,
  kInt4,  // Two to a byte; only Cast and the cube take it.
};

// Bytes in one element; 1 for kInt4.
constexpr int SizeOf(DataType type) {
  switch (type) {
    case DataType::kUint16:
    case DataType::kInt16:
    case DataType::kHalf:
    case DataType::kBfloat16:
      return 2;
    case DataType::kUint32:
    case DataType::kInt32:
    case DataType::kFloat:
      return 4;
    case DataType::kUint64:
    case DataType::kInt64:
    case DataType::kDouble:
      return 8;
    default:
      return 1;
  }
}

enum class KernelType : uint8_t { kAiv, kAic, kMix1To1, kMix1To2 };

// kDefault means the launch's vector cores, or its cube cores if it has no others.
enum class CoreKind : uint8_t { kDefault, kAiv, kAic };

// How a copy into GM combines with what is there.
enum class Atomic : uint8_t { kNone, kAdd, kMax, kMin };

// What one client drives: a whole core, or one of its pipes.
struct Role {
  int core = 0;  // Its index among its kind.
  Pipe pipe = Pipe::kNone;
  CoreKind kind = CoreKind::kDefault;
};

}  // namespace vnpu
