#include "server/device/state/gm_snapshot.h"

#include <algorithm>

namespace vnpu::device {
namespace {

constexpr int64_t kSnapshotPageBytes = 4096;

void CopyRange(const Storage& from, Storage& to, check::Range range) {
  std::ranges::copy(from.bytes.subspan(range.begin, range.size()), &to.bytes[range.begin]);
}

}  // namespace

GmSnapshot::GmSnapshot(const GlobalMemory& gm, const Limits& limits,
                       std::atomic<int64_t>& server_bytes)
    : copy_(limits, server_bytes) {
  copy_.StandInFor(gm);
}

void GmSnapshot::WillUse(const Storage& allocation, check::Range range) {
  // A replay makes the launch's own workspace, and what the host allocated meanwhile, anew.
  if (allocation.allocation == 0 || allocation.allocation > copy_.last_id()) return;
  const auto [entry, is_new] = copied_.try_emplace(allocation.allocation);
  Storage& copy =
      is_new ? copy_.AddBlank(allocation, Storage::Use::kSparse) : copy_.Get(allocation.allocation);
  if (range.empty()) return;
  const int64_t first_page = range.begin / kSnapshotPageBytes;
  const int64_t last_page = (range.end - 1) / kSnapshotPageBytes;
  const check::Range pages{first_page * kSnapshotPageBytes,
                           std::min((last_page + 1) * kSnapshotPageBytes, allocation.size())};
  Copied& copied = entry->second;
  const int64_t bytes_before = copied.bytes;
  copied.ranges.ForEachGap(pages, [&](check::Range gap) {
    CopyRange(allocation, copy, gap);
    copied.bytes += gap.size();
  });
  if (copied.bytes != bytes_before) copied.ranges.Add(pages);
}

void GmSnapshot::Restore(GlobalMemory& blank) const {
  blank.StandInFor(copy_);
  for (const auto& [id, copied] : copied_) {
    const Storage& original = copy_.Get(id);
    Storage& restored =
        blank.AddBlank(original, 2 * copied.bytes < original.size() ? Storage::Use::kSparse
                                                                    : Storage::Use::kDense);
    for (check::Range part = copied.ranges.FirstIn({0, original.size()}); !part.empty();
         part = copied.ranges.FirstIn({part.end, original.size()})) {
      CopyRange(original, restored, part);
    }
  }
}

}  // namespace vnpu::device
