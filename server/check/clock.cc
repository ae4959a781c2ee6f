#include "server/check/clock.h"

#include <atomic>
#include <functional>

namespace vnpu::check {

Clock::Others::Others() {
  static std::atomic<uint64_t> last_id = 0;
  id = last_id.fetch_add(1, std::memory_order_relaxed) + 1;
}

const Clock::Ticks* Clock::Others::Find(int core) const {
  const auto entry = std::ranges::lower_bound(entries, core, {}, &Entry::core);
  return entry != entries.end() && entry->core == core ? &entry->ticks : nullptr;
}

Tick Clock::Other(int core, Lane lane) const {
  const Ticks* ticks = others_ ? others_->Find(core) : nullptr;
  return ticks != nullptr ? (*ticks)[static_cast<int>(lane)] : 0;
}

bool Clock::Includes(const Others& a, const Others& b) {
  if (a.includes == b.id) return true;
  auto mine = a.entries.begin();
  for (const Entry& theirs : b.entries) {
    while (mine != a.entries.end() && mine->core < theirs.core) ++mine;
    if (mine == a.entries.end() || mine->core != theirs.core) return false;
    if (!std::ranges::equal(mine->ticks, theirs.ticks, std::greater_equal())) return false;
  }
  a.includes = b.id;
  return true;
}

void Clock::RaiseEntry(Entries& entries, const Entry& to) {
  const auto entry = std::ranges::lower_bound(entries, to.core, {}, &Entry::core);
  if (entry != entries.end() && entry->core == to.core) {
    Raise(entry->ticks, to.ticks);
  } else {
    entries.insert(entry, to);
  }
}

boost::intrusive_ptr<Clock::Others> Clock::Union(const Shared& a, const Shared& b) {
  boost::intrusive_ptr<Others> both(new Others);
  both->entries.reserve(std::max(a ? a->entries.size() : 0, b ? b->entries.size() : 0) + 1);
  if (a) both->entries = a->entries;
  if (b && b != a && !(a && Includes(*a, *b))) {
    for (const Entry& entry : b->entries) RaiseEntry(both->entries, entry);
  }
  return both;
}

Clock::Shared Clock::Merge(const Shared& a, const Shared& b) {
  if (!a) return b;
  if (!b || a == b || a->includes == b->id) return a;
  if (Includes(*b, *a)) return b;
  if (Includes(*a, *b)) return a;
  return Union(a, b);
}

void Clock::AcquireAcrossCores(const Clock& other) {
  if (const Ticks* mine = other.others_ ? other.others_->Find(core_) : nullptr) Raise(own_, *mine);
  if (other.core_ == kNoCore) {
    others_ = Merge(others_, other.others_);
    return;
  }
  const boost::intrusive_ptr<Others> merged = Union(others_, other.others_);
  RaiseEntry(merged->entries, {other.core_, other.own_});
  if (others_) merged->includes = others_->id;
  others_ = merged;
}

}  // namespace vnpu::check
