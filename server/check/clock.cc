#include "server/check/clock.h"

#include <atomic>
#include <functional>
#include <iterator>
#include <span>

namespace vnpu::check {
namespace {

// Beyond this, a single stands for all earlier work of its pipe too, which can only hide a race.
constexpr size_t kMostSingles = 256;

}  // namespace

Clock::Others::Others() {
  static std::atomic<uint64_t> last_id = 0;
  id = last_id.fetch_add(1, std::memory_order_relaxed) + 1;
}

const Clock::Ticks* Clock::Others::Find(int core) const {
  const auto entry = std::ranges::lower_bound(entries, core, {}, &Entry::core);
  return entry != entries.end() && entry->core == core ? &entry->ticks : nullptr;
}

Clock::Ticks& Clock::Others::FindOrAdd(int core) {
  const auto entry = std::ranges::lower_bound(entries, core, {}, &Entry::core);
  if (entry != entries.end() && entry->core == core) return entry->ticks;
  return entries.insert(entry, {core, {}})->ticks;
}

Tick Clock::Other(int core, Lane lane) const {
  const Ticks* ticks = others_ ? others_->Find(core) : nullptr;
  return ticks != nullptr ? TickOf(*ticks, lane) : 0;
}

bool Clock::CoversAlone(const Stamp& stamp) const {
  return others_ &&
         std::ranges::binary_search(others_->singles, Single{stamp.core, stamp.lane, stamp.tick});
}

bool Clock::CoversAloneAfter(const Stamp& stamp) const {
  return others_ && std::ranges::any_of(others_->singles, [&](const Single& single) {
           return single.core == stamp.core && single.tick > stamp.tick;
         });
}

void Clock::LearnOnly(const Stamp& stamp) {
  if (Covers(stamp)) return;
  const boost::intrusive_ptr<Others> more = Union(others_, nullptr, kNoCore);
  const Single single{stamp.core, stamp.lane, stamp.tick};
  more->singles.insert(std::ranges::lower_bound(more->singles, single), single);
  Adopt(more);
}

void Clock::Adopt(const boost::intrusive_ptr<Others>& others) {
  if (others_) others->includes = others_->id;
  others_ = others;
  std::vector<Single>& singles = others->singles;
  if (singles.empty()) return;
  std::erase_if(singles, [&](const Single& one) { return one.tick <= Known(one.core, one.lane); });
  while (singles.size() > kMostSingles) {
    const auto oldest = std::ranges::min_element(singles, {}, &Single::tick);
    Ticks& ticks = oldest->core == core_ ? own_ : others->FindOrAdd(oldest->core);
    ticks[static_cast<int>(oldest->lane)] = static_cast<double>(oldest->tick);
    singles.erase(oldest);
  }
}

bool Clock::Includes(const Others& a, const Others& b) {
  if (a.includes == b.id) return true;
  if (!std::ranges::includes(a.singles, b.singles)) return false;
  auto mine = a.entries.begin();
  for (const Entry& theirs : b.entries) {
    while (mine != a.entries.end() && mine->core < theirs.core) ++mine;
    if (mine == a.entries.end() || mine->core != theirs.core) return false;
    if (!std::ranges::equal(mine->ticks, theirs.ticks, std::greater_equal())) return false;
  }
  a.includes = b.id;
  return true;
}

boost::intrusive_ptr<Clock::Others> Clock::Union(const Shared& a, const Shared& b, int left_out) {
  const auto entries_of = [](const Shared& others) {
    return others ? std::span(others->entries.data(), others->entries.size())
                  : std::span<const Entry>();
  };
  std::span<const Entry> first = entries_of(a);
  std::span<const Entry> second = entries_of(b);
  boost::intrusive_ptr<Others> both(new Others);
  both->entries.reserve(std::max(first.size(), second.size()) + 1);
  while (!first.empty() || !second.empty()) {
    if (first.empty() || (!second.empty() && second[0].core < first[0].core)) {
      std::swap(first, second);
    }
    if (!both->entries.empty() && both->entries.back().core == first[0].core) {
      Raise(both->entries.back().ticks, first[0].ticks);
    } else if (first[0].core != left_out) {
      both->entries.push_back(first[0]);
    }
    first = first.subspan(1);
  }
  if (a && b) {
    std::ranges::set_union(a->singles, b->singles, std::back_inserter(both->singles));
  } else if (a || b) {
    both->singles = (a ? a : b)->singles;
  }
  return both;
}

Clock::Shared Clock::Merge(const Shared& a, const Shared& b) {
  if (!a) return b;
  if (!b || a == b || a->includes == b->id) return a;
  if (Includes(*b, *a)) return b;
  if (Includes(*a, *b)) return a;
  return Union(a, b, kNoCore);
}

void Clock::AcquireAcrossCores(const Clock& other) {
  if (const Ticks* mine = other.others_ ? other.others_->Find(core_) : nullptr) Raise(own_, *mine);
  if (other.core_ == kNoCore) {
    others_ = Merge(others_, other.others_);
    return;
  }
  const boost::intrusive_ptr<Others> merged = Union(others_, other.others_, core_);
  Raise(merged->FindOrAdd(other.core_), other.own_);
  Adopt(merged);
}

}  // namespace vnpu::check
