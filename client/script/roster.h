#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "client/script/script.h"
#include "common/isa/chip.h"

namespace vnpu::script {

// Who plays which section of a launch. This depends on the chip, which a flag may change.
class Roster {
 public:
  // Throws ScriptError if a section names a core that the launch lacks, or one that is taken.
  Roster(const Script& script, const LaunchStep& launch, const Chip& chip);

  // In the order of the script. Nothing if that is a core client on every core, in their order.
  std::optional<std::vector<Role>> roles() const;
  const Section& SectionOf(const Role& role) const;

 private:
  void AddSection(const Section& section);
  void AddClient(int core, const Section& section);

  const LaunchStep& launch_;
  Topology topology_;
  std::vector<Role> roles_;
  // For each core and pipe: its section's place in the launch, from 1. 0 if it has none.
  std::vector<std::array<uint32_t, static_cast<size_t>(Pipe::ALL)>> sections_;
};

}  // namespace vnpu::script
