#include "server/check/gm_accesses.h"

#include <algorithm>

#include "vnpu/v1/report.pb.h"

namespace vnpu::check {
namespace {

// The footprint travels in one message, and a server keeps the reports of several launches.
constexpr int64_t kMaxFootprintRanges = 1 << 17;
constexpr size_t kMaxFootprintBytes = 2 << 20;

}  // namespace

void GmAccesses::Add(const Region& allocation, const SiteTable& sites) {
  const Range all{0, std::ssize(allocation.bytes)};
  allocation.shadow.ForEach(all, [&](Range range, const Shadow::History& history) {
    const auto add = [&](const Access& access) {
      Add(allocation.allocation, sites.LineKey(access.site), access, range);
    };
    if (history.write.tick != 0) add(history.write);
    for (const Access& read : history.reads) add(read);
    for (const Access& update : history.updates) add(update);
  });
  AddLogged(allocation, sites);
}

void GmAccesses::AddLogged(const Region& allocation, const SiteTable& sites) {
  struct Reads {
    Access access;
    std::vector<ReadLog::Pieces> pieces;
  };
  std::map<std::pair<uint32_t, Lane>, Reads> by_line;
  for (const auto& [access, pieces] : allocation.shadow.log().entries()) {
    Reads& reads = by_line[{sites.LineKey(access.site), access.lane}];
    reads.access = access;
    // A walk through GM leaves little to sort if its tiles are joined at once.
    if (reads.pieces.empty() || !reads.pieces.back().TryWiden(pieces))
      reads.pieces.push_back(pieces);
  }
  for (auto& [line, reads] : by_line) {
    for (const Range range : Sorted(std::move(reads.pieces))) {
      Add(allocation.allocation, line.first, reads.access, range);
    }
  }
}

void GmAccesses::Add(uint32_t allocation, uint32_t line, const Access& access, Range range) {
  truncated_ = truncated_ || ranges_ == kMaxFootprintRanges;
  if (truncated_) return;
  Part& part = parts_[{allocation, line, access.lane, access.mode}];
  part.access = access;
  if (!part.ranges.empty() && part.ranges.back().end >= range.begin) {
    part.ranges.back().end = std::max(part.ranges.back().end, range.end);
  } else {
    part.ranges.push_back(range);
    ++ranges_;
  }
}

void GmAccesses::Fill(const FindingLog& findings, v1::Footprint& footprint) const {
  size_t bytes = 0;
  for (const auto& [key, part] : parts_) {
    if (bytes > kMaxFootprintBytes) return footprint.set_truncated(true);
    const uint32_t allocation = std::get<0>(key);
    v1::Footprint::Part& message = *footprint.add_parts();
    findings.FillSite({.stamp = part.access, .access = part.access.mode},
                      MemoryRange{"", Memory::GM, allocation, part.ranges.front()},
                      *message.mutable_site());
    message.mutable_site()->clear_core();
    message.mutable_site()->clear_position();
    message.set_atomic(part.access.mode == Mode::kAtomic);
    message.set_allocation(allocation);
    for (int64_t last_end = 0; const Range range : part.ranges) {
      message.add_ranges(range.begin - last_end);
      message.add_ranges(range.size());
      last_end = range.end;
    }
    bytes += message.ByteSizeLong();
  }
  footprint.set_truncated(truncated_);
}

}  // namespace vnpu::check
