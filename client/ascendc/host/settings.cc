#include "client/ascendc/host/settings.h"

#include <fmt/core.h>

#include <fstream>
#include <functional>
#include <iterator>
#include <string>

#include "vnpu/ascendc/launch.h"

namespace vnpu::ascendc {
namespace {

// Set while the program's static objects are made, so it must need no constructor.
const char* compiled_chip = "";

std::string FingerprintOfProgram() {
  std::ifstream file("/proc/self/exe", std::ios::binary);
  const std::string bytes(std::istreambuf_iterator<char>(file), {});
  return fmt::format("{:016x}", std::hash<std::string>()(bytes));
}

std::string ChipName(const RunOptions& options) {
  return options.chip.empty() ? compiled_chip : options.chip;
}

}  // namespace

bool DeclareChip(const char* name) {
  compiled_chip = name;
  return true;
}

const char* DeclaredChip() { return compiled_chip; }

RunOptions RunSettings() {
  RunOptions options = RunOptions::FromEnvironment();
  options.chip = ChipName(options);
  if (options.ranks > 1) options.fingerprint = FingerprintOfProgram();
  return options;
}

LaunchOptions LaunchSettings(std::optional<bool> autosync) {
  return LaunchOptions::FromEnvironment({.autosync = autosync.value_or(true)});
}

const Chip& ChosenChip() { return FindChip(ChipName(RunOptions::FromEnvironment())); }

}  // namespace vnpu::ascendc
