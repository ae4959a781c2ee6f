// How much memory this process may use.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace vnpu {

// The lowest limit of this process's cgroup and those above it, under cgroup v1 or v2.
// `root` is where /proc and /sys are.
std::optional<int64_t> CgroupMemoryLimit(const std::filesystem::path& root = "/");

// A budget that leaves room for the rest of the process: within the machine's memory, the cgroup's
// limit and `ulimit -v`.
int64_t DefaultMemoryBudget();

}  // namespace vnpu
