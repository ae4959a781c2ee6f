#include "server/service/system_memory.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>

namespace vnpu {
namespace {

namespace fs = std::filesystem;

// What a server takes before it has a device.
constexpr int64_t kBaseBytes = 64 << 20;

// Nothing for "max", or for a file that is missing.
std::optional<int64_t> NumberIn(const fs::path& file) {
  int64_t number = 0;
  return std::ifstream(file) >> number ? std::optional(number) : std::nullopt;
}

}  // namespace

std::optional<int64_t> CgroupMemoryLimit(const fs::path& root) {
  std::optional<int64_t> lowest;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    const bool is_v2 = controllers.empty();
    if (!is_v2 && controllers != "memory") continue;
    // A container may see its own group at the top, whatever path is named.
    for (fs::path group = fs::path(path).relative_path();; group = group.parent_path()) {
      const auto limit = NumberIn(root / "sys/fs/cgroup" / controllers / group /
                                  (is_v2 ? "memory.max" : "memory.limit_in_bytes"));
      if (limit && (!lowest || limit < lowest)) lowest = limit;
      if (group.empty()) break;
    }
  }
  return lowest;
}

int64_t DefaultMemoryBudget() {
  int64_t usable = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  usable = std::min(usable, CgroupMemoryLimit().value_or(usable));
  // Threads' stacks and malloc's arenas take address space that they never touch.
  if (rlimit space{}; getrlimit(RLIMIT_AS, &space) == 0) {
    usable = static_cast<int64_t>(std::min<rlim_t>(usable, space.rlim_cur / 2));
  }
  return std::max(usable - kBaseBytes, usable / 2) / 8 * 7;
}

}  // namespace vnpu
