#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "common/isa/chip.h"
#include "server/check/allow.h"
#include "server/device/state/limits.h"
#include "vnpu/types.h"

namespace vnpu::v1 {
class LaunchSpec;
}

namespace vnpu::device {

enum class Schedule : uint8_t { kEager, kLazy, kRandom };

// A core of a launch, as Topology numbers them, and one of its pipes or kNone for all of it.
struct Seat {
  int core = 0;
  Pipe pipe = Pipe::kNone;

  auto operator<=>(const Seat&) const = default;
};

// A launch's settings, checked and with every default filled in.
struct LaunchConfig {
  // Throws InvalidArgument or ResourceExhausted. `cores` is the device's, or 0 for the chip's.
  LaunchConfig(const v1::LaunchSpec& spec, const Chip& device_chip, int cores,
               const Limits& limits);

  // Throws InvalidArgument if the launch has no such core or pipe.
  Seat SeatOf(const Role& role) const;
  bool oversubscribed() const { return topology.blocks() > resident_blocks; }

  const Chip& chip;
  KernelType kernel;
  Topology topology;
  int resident_blocks;
  bool open;
  std::vector<Seat> roster;  // In the order given, which is how ranks share it.
  bool autosync;
  size_t queue_depth;
  check::AllowList allow;
  bool check_strict = false;
  bool check_uninit = false;
  bool check_redundant = false;
  bool wants_footprint = false;
  Schedule schedule = Schedule::kEager;
  std::optional<uint64_t> seed;  // Set if the launch must repeat exactly.
};

}  // namespace vnpu::device
