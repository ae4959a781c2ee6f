#pragma once

#include <optional>
#include <string>

#include "client/script/script.h"
#include "vnpu/device.h"
#include "vnpu/options.h"
#include "vnpu/report.h"

namespace vnpu::script {

// Settings that stand over the script's own.
struct Overrides {
  std::optional<std::string> chip;
  std::optional<int> cores;
  std::optional<bool> autosync;
};

// Plays a script as one rank's host program. The script must outlive it.
class Player {
 public:
  // `run` and `launch` hold for what neither `overrides` nor the script sets. Throws ScriptError
  // if the script does not fit the chip, so that no server is troubled with it.
  Player(const Script& script, RunOptions run, LaunchOptions launch, const Overrides& overrides);

  // What to join with. Its fingerprint covers the script and every setting that shapes the report.
  const RunOptions& run_options() const { return run_; }

  // Adds findings to `report` as they come, so that an exception loses none.
  void Play(Device& device, Report& report) const;

  // Refuses at once what a server with this limit would refuse only after all the other
  // allocations. 0: none is known.
  void CheckAllocations(int64_t limit) const;

 private:
  std::string Fingerprint() const;
  Report Play(const LaunchStep& step, const std::vector<Tensor>& tensors, Device& device) const;
  Report Play(const ExpectStep& step, const std::vector<Tensor>& tensors, Device& device) const;

  const Script& script_;
  RunOptions run_;
  LaunchOptions launch_;
  std::optional<bool> autosync_override_;
  bool checks_leaks_ = false;
};

}  // namespace vnpu::script
