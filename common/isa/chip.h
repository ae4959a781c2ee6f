// The chips as data, and how a launch's cores are laid out on one.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "common/base/enum_set.h"
#include "vnpu/types.h"

namespace vnpu {

using PipeSet = EnumSet<Pipe>;

inline constexpr Pipe kPipes[] = {Pipe::S,    Pipe::V,    Pipe::M,  Pipe::MTE1,
                                  Pipe::MTE2, Pipe::MTE3, Pipe::FIX};

// Event ids from this one on are the toolchain's own.
inline constexpr int kFirstReservedId = 6;

enum class Feature : uint8_t {
  kSetFlag,  // By hand; libraries may use flags on every chip.
  kPipeBarrier,
  kSlots,  // IBSet, IBWait and the library's other loops over GM.
  kSoftSyncAll,
  kHardSyncAll,
  kCrossCoreFlags,
  kCrossCoreMode4,  // With it, a cross-core wait also holds only the pipe that it names.
  kMutex,
  kOrderedVector,  // V needs no barrier between its own instructions.
};

struct Chip {
  std::string_view name;
  int architecture;  // __NPU_ARCH__
  int cube_cores;    // 0 on a coupled chip, whose one kind of core has all of its pipes.
  int vector_cores;
  PipeSet cube_pipes;
  PipeSet vector_pipes;
  int ub_kib;
  int l1_kib;
  int l0ab_kib;
  int l0c_kib;
  int event_ids;
  EnumSet<Feature> features;
  EnumSet<DataType> atomic_types;

  bool split() const { return cube_cores > 0; }
  bool is_a2_or_a3() const { return architecture == 2201; }
  bool Has(Feature feature) const { return features.Has(feature); }
  PipeSet PipesOf(CoreKind kind) const {
    return kind == CoreKind::kAic ? cube_pipes : vector_pipes;
  }
  // 0 if that kind of core lacks the memory.
  int64_t BytesOf(Memory memory, CoreKind kind) const;
  // How many blocks of a kernel run at once.
  int BlocksThatFit(KernelType kernel) const;
  // The pipe that copies between two memories, or kNone if there is no such path.
  Pipe CopyPipe(Memory destination, Memory source) const;
};

std::span<const Chip> Chips();

// Takes any letter case; empty means the default. Throws InvalidArgument, listing the chips.
const Chip& FindChip(std::string_view name);

// The boundary that an operand of a copy must start on.
int AlignmentOf(Memory memory);

// Numbers a launch's cores from 0, block by block; within a block the cube core comes first.
// The cores of a coupled chip count as vector cores, whatever the kernel type.
class Topology {
 public:
  Topology(const Chip& chip, KernelType kernel, int blocks);

  int blocks() const { return blocks_; }
  int cubes_per_block() const { return cubes_; }
  int vectors_per_block() const { return vectors_; }
  int cores_per_block() const { return cubes_ + vectors_; }
  int cores() const { return blocks_ * cores_per_block(); }
  int CountOf(CoreKind kind) const;

  int BlockOf(int core) const { return core / cores_per_block(); }
  CoreKind KindOf(int core) const {
    return core % cores_per_block() < cubes_ ? CoreKind::kAic : CoreKind::kAiv;
  }
  // The core's index among its kind.
  int IndexOf(int core) const;
  // Nothing if the launch has no such core.
  std::optional<int> Find(CoreKind kind, int index) const;
  // "aiv0", "aic3", or "core0" on a coupled chip.
  std::string NameOf(int core) const;

 private:
  CoreKind Resolve(CoreKind kind) const;

  bool split_;
  int blocks_;
  int cubes_ = 0;
  int vectors_ = 1;
};

}  // namespace vnpu
