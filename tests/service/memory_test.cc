#include <gtest/gtest.h>

#include <filesystem>
#include <map>

#include "common/base/file.h"
#include "server/device/state/memory_budget.h"
#include "server/service/system_memory.h"

namespace vnpu {
namespace {

namespace fs = std::filesystem;

TEST(MemoryBudget, ALargeUserLeavesRoomForSmallOnes) {
  const auto budget = std::make_shared<MemoryBudget>(6400);
  Reservation small(budget);
  {
    Reservation large(budget);
    EXPECT_TRUE(large.TrySet(5600));
    EXPECT_FALSE(large.TrySet(5601));
    EXPECT_TRUE(small.TrySet(100));
    EXPECT_FALSE(small.TrySet(101));
    EXPECT_EQ(budget->used(), 5700);
  }
  EXPECT_TRUE(small.TrySet(101));
  EXPECT_EQ(budget->used(), 101);
}

std::optional<int64_t> LimitWith(const std::map<std::string, std::string>& files) {
  const fs::path root = fs::path(testing::TempDir()) / ("cgroup-" + std::to_string(getpid()));
  for (const auto& [name, content] : files) {
    fs::create_directories((root / name).parent_path());
    WriteFile(root / name, content);
  }
  const std::optional<int64_t> limit = CgroupMemoryLimit(root);
  fs::remove_all(root);
  return limit;
}

TEST(CgroupMemoryLimit, IsTheLowestOnTheWayUp) {
  EXPECT_EQ(LimitWith({{"proc/self/cgroup", "0::/pods/one\n"},
                       {"sys/fs/cgroup/pods/one/memory.max", "max\n"},
                       {"sys/fs/cgroup/pods/memory.max", "4096\n"},
                       {"sys/fs/cgroup/memory.max", "8192\n"}}),
            4096);
  EXPECT_EQ(LimitWith({{"proc/self/cgroup", "5:cpu:/\n4:memory:/docker/1f\n"},
                       {"sys/fs/cgroup/memory/memory.limit_in_bytes", "1024\n"}}),
            1024);
  EXPECT_EQ(LimitWith({{"proc/self/cgroup", "0::/\n"}, {"sys/fs/cgroup/memory.max", "max\n"}}),
            std::nullopt);
}

}  // namespace
}  // namespace vnpu
