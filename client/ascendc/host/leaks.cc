#include "client/ascendc/host/leaks.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace vnpu::ascendc {
namespace {

// Hosts round sizes up, so an unused end counts only if it is this long, and half of the whole.
constexpr int64_t kLeastUnusedBytes = 512;

}  // namespace

void LeakCheck::Allocated(uint32_t allocation, int64_t bytes, HostCall call) {
  blocks_.emplace(allocation, Block{bytes, std::move(call)});
}

void LeakCheck::Add(const Task& task) {
  launch_ = task.launch;
  for (const Task::Access& access : task.accesses) {
    const auto found = blocks_.find(access.allocation);
    if (found == blocks_.end() || access.ranges.empty()) continue;
    Block& block = found->second;
    block.used = block.used || access.kernel_site || !check::Writes(access.mode);
    block.reached = std::max(block.reached, access.ranges.back().end);
  }
}

void LeakCheck::AssumeUsed(uint32_t allocation, int64_t end) {
  const auto found = blocks_.find(allocation);
  if (found == blocks_.end()) return;
  found->second.used = true;
  found->second.reached = std::max(found->second.reached, end);
}

void LeakCheck::AssumeAllUsed() {
  for (const auto& [allocation, block] : blocks_) AssumeUsed(allocation, block.bytes);
}

void LeakCheck::Freed(uint32_t allocation) {
  if (const auto freed = blocks_.extract(allocation)) ReportIfUnused(allocation, freed.mapped());
}

void LeakCheck::ReportIfUnused(uint32_t allocation, const Block& block) {
  const int64_t spare = block.bytes - block.reached;
  if (block.used && (spare < kLeastUnusedBytes || spare < block.reached)) return;
  v1::Finding finding;
  const std::string range =
      SetBytes(finding, allocation, block.used ? block.reached : 0, block.bytes);
  finding.set_message(block.used
                          ? fmt::format("{}, the last {} of {} bytes allocated here, is never used",
                                        range, spare, block.bytes)
                          : fmt::format("{} is allocated here and never used", range));
  finding.set_fix(block.used ? fmt::format("allocate {} bytes", block.reached)
                             : "remove the allocation");
  finding.set_launch(launch_);
  *finding.add_sites() = block.call.Site();
  findings_.Add(FindingKind::kLeak, /*is_error=*/false, std::move(finding));
}

void LeakCheck::Finish() {
  for (const auto& [allocation, block] : std::exchange(blocks_, {})) {
    v1::Finding finding;
    finding.set_message(fmt::format("{} is allocated here and never freed",
                                    SetBytes(finding, allocation, 0, block.bytes)));
    finding.set_fix("free it before the program ends, with aclrtFree or GmFree");
    finding.set_launch(launch_);
    *finding.add_sites() = block.call.Site();
    findings_.Add(FindingKind::kLeak, /*is_error=*/true, std::move(finding));
    ReportIfUnused(allocation, block);
  }
}

}  // namespace vnpu::ascendc
