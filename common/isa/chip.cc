#include "common/isa/chip.h"

#include <fmt/core.h>

#include "common/isa/names.h"
#include "vnpu/error.h"

namespace vnpu {
namespace {

using enum DataType;
using enum Feature;
using enum Pipe;

// Those of the A2 and A3, the only chips whose cube instructions vnpu has.
constexpr int64_t kBiasTableBytes = 1 << 10;
constexpr int64_t kFixpipeBufferBytes = 7 << 10;

constexpr PipeSet kVectorCore{S, V, MTE2, MTE3};
constexpr PipeSet kCube2201{S, M, MTE1, MTE2, MTE3, FIX};
constexpr PipeSet kCube3510{S, M, MTE1, MTE2, FIX};
constexpr PipeSet kCoupledWithoutFix{S, V, M, MTE1, MTE2, MTE3};
constexpr PipeSet kCoupled{S, V, M, MTE1, MTE2, MTE3, FIX};

constexpr EnumSet<Feature> kFeatures3510{kSetFlag,        kPipeBarrier, kSlots,
                                         kSoftSyncAll,    kHardSyncAll, kCrossCoreFlags,
                                         kCrossCoreMode4, kMutex,       kOrderedVector};
constexpr EnumSet<Feature> kFeatures2201{kSetFlag,     kPipeBarrier, kSlots,
                                         kSoftSyncAll, kHardSyncAll, kCrossCoreFlags};
constexpr EnumSet<Feature> kFeatures310b{kPipeBarrier, kOrderedVector};
constexpr EnumSet<Feature> kFeaturesEarly{kSetFlag, kPipeBarrier, kSlots, kSoftSyncAll};
constexpr EnumSet<Feature> kFeaturesKirin{kSetFlag, kPipeBarrier, kSoftSyncAll, kHardSyncAll,
                                          kOrderedVector};

constexpr EnumSet<DataType> kAtomics910{kFloat};
constexpr EnumSet<DataType> kAtomics310p{kFloat, kHalf, kInt16};
constexpr EnumSet<DataType> kAtomics310b{kFloat, kHalf, kInt16, kInt32};
constexpr EnumSet<DataType> kAtomicsAll{kFloat, kHalf, kInt16, kInt32, kInt8, kBfloat16};

// clang-format off
constexpr Chip kChips[] = {
  // name        arch cube vec cube pipes  vector pipes        UB    L1 L0AB L0C ids
  {"950",        3510, 36, 72, kCube3510, kVectorCore,        248,  512, 64, 256, 8, kFeatures3510,  kAtomicsAll},
  {"a3",         2201, 24, 48, kCube2201, kVectorCore,        192,  512, 64, 128, 8, kFeatures2201,  kAtomicsAll},
  {"a2",         2201, 20, 40, kCube2201, kVectorCore,        192,  512, 64, 128, 8, kFeatures2201,  kAtomicsAll},
  {"310b",       3002,  0,  1, {},        kCoupled,           248, 1024, 64, 128, 8, kFeatures310b,  kAtomics310b},
  {"310p",       2002,  0, 10, {},        kCoupledWithoutFix, 256, 1024, 64, 256, 8, kFeaturesEarly, kAtomics310p},
  {"310p-vec",   2002,  0,  8, {},        kVectorCore,        256,    0,  0,   0, 8, {},             kAtomics310p},
  {"910",        1001,  0, 32, {},        kCoupledWithoutFix, 256, 1024, 64, 256, 4, kFeaturesEarly, kAtomics910},
  {"kirin-x90",  3003,  0,  1, {},        kCoupled,           128, 1024, 64, 128, 4, kFeaturesKirin, kAtomics310b},
  {"kirin-9030", 3113,  0,  1, {},        kCoupled,           128,  512, 32,  64, 4, kFeaturesKirin, kAtomics310b},
};
// clang-format on

}  // namespace

int64_t Chip::BytesOf(Memory memory, CoreKind kind) const {
  if (split() && (memory == Memory::UB) == (kind == CoreKind::kAic)) return 0;
  switch (memory) {
    case Memory::UB:
      return ub_kib * 1024;
    case Memory::L1:
      return l1_kib * 1024;
    case Memory::L0A:
    case Memory::L0B:
      return l0ab_kib * 1024;
    case Memory::L0C:
      return l0c_kib * 1024;
    case Memory::BT:
      return cube_pipes.Has(FIX) ? kBiasTableBytes : 0;
    case Memory::FB:
      return cube_pipes.Has(FIX) ? kFixpipeBufferBytes : 0;
    default:
      return 0;
  }
}

int Chip::BlocksThatFit(KernelType kernel) const {
  return split() && kernel != KernelType::kAiv ? cube_cores : vector_cores;
}

Pipe Chip::CopyPipe(Memory destination, Memory source) const {
  using enum Memory;
  const bool to_cube_input = destination == L0A || destination == L0B;
  switch (source) {
    case GM:
      return destination == UB || destination == L1 || to_cube_input ? MTE2 : Pipe::kNone;
    case UB:
      if (destination == UB) return V;
      return destination == GM || destination == L1 ? MTE3 : Pipe::kNone;
    case L1:
      if (destination == GM) return MTE3;
      if (destination == FB) return FIX;
      return destination == UB || destination == BT || to_cube_input ? MTE1 : Pipe::kNone;
    case L0C:
      if (destination == UB) return split() || vector_pipes.Has(FIX) ? FIX : V;
      return destination == GM || destination == L1 ? FIX : Pipe::kNone;
    default:
      return Pipe::kNone;
  }
}

std::span<const Chip> Chips() { return kChips; }

const Chip& FindChip(std::string_view name) {
  std::string known;
  for (const Chip& chip : kChips) {
    if (EqualIgnoringCase(chip.name, name.empty() ? "a2" : name)) return chip;
    known.append(known.empty() ? "" : ", ").append(chip.name);
  }
  throw InvalidArgument(fmt::format("chip '{}' is unknown; the chips are {}", name, known));
}

int AlignmentOf(Memory memory) {
  switch (memory) {
    case Memory::UB:
    case Memory::L1:
      return 32;
    case Memory::L0A:
    case Memory::L0B:
      return 512;
    case Memory::L0C:
    case Memory::BT:
      return 64;
    case Memory::FB:
      return 128;
    default:
      return 1;
  }
}

Topology::Topology(const Chip& chip, KernelType kernel, int blocks)
    : split_(chip.split()), blocks_(blocks) {
  if (!split_) return;
  cubes_ = kernel == KernelType::kAiv ? 0 : 1;
  if (kernel == KernelType::kAic) vectors_ = 0;
  if (kernel == KernelType::kMix1To2) vectors_ = 2;
}

CoreKind Topology::Resolve(CoreKind kind) const {
  if (!split_) return CoreKind::kAiv;
  if (kind != CoreKind::kDefault) return kind;
  return vectors_ > 0 ? CoreKind::kAiv : CoreKind::kAic;
}

int Topology::CountOf(CoreKind kind) const {
  return blocks_ * (Resolve(kind) == CoreKind::kAic ? cubes_ : vectors_);
}

int Topology::IndexOf(int core) const {
  if (KindOf(core) == CoreKind::kAic) return BlockOf(core);
  return BlockOf(core) * vectors_ + core % cores_per_block() - cubes_;
}

std::optional<int> Topology::Find(CoreKind kind, int index) const {
  if (index < 0 || index >= CountOf(kind)) return std::nullopt;
  if (Resolve(kind) == CoreKind::kAic) return index * cores_per_block();
  return index / vectors_ * cores_per_block() + cubes_ + index % vectors_;
}

std::string Topology::NameOf(int core) const {
  if (!split_) return fmt::format("core{}", core);
  return fmt::format("{}{}", KindOf(core) == CoreKind::kAic ? "aic" : "aiv", IndexOf(core));
}

}  // namespace vnpu
