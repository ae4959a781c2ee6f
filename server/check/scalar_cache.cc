#include "server/check/scalar_cache.h"

#include <algorithm>
#include <bit>

namespace vnpu::check {
namespace {

using enum StalePair::Cause;

}  // namespace

bool ScalarCache::IsAnother(const Access& access, bool is_scalar, int core) {
  return access.core != core || !is_scalar;
}

bool ScalarCache::FollowsFlush(const Viewpoint& view, const Store& store) {
  Stamp flush = store.access;
  flush.tick = store.visible_at;
  return store.visible_at != 0 && view.Follows(flush);
}

void ScalarCache::Found(StalePair::Cause cause, const Access& first, const Access& second, Key key,
                        Mask bytes) {
  const Range range{key.second + std::countr_zero(bytes),
                    key.second + kCacheLineBytes - std::countl_zero(bytes)};
  found_.push_back({cause, first, second, key.first, range});
}

void ScalarCache::Witness(const Bytes& bytes, const Access& write, const Access& poll) {
  const auto line = lines_.find({bytes.allocation, LineOf(bytes.range.begin)});
  if (line == lines_.end()) return;
  for (Store& store : line->second.stores) {
    if (store.access.core != write.core || store.access.tick > write.tick) continue;
    if (store.visible_at == 0 && store.access == write) {
      line->second.holders[write.core].unflushed_poll = {kUnflushed, write, poll, bytes.allocation,
                                                         bytes.range};
    }
    if (store.visible_at == 0 || store.visible_at > write.tick) store.visible_at = write.tick;
  }
}

ScalarCache::Holder& ScalarCache::Load(Key key, Line& line, const Shadow& shadow,
                                       const Viewpoint& view) {
  const int core = view.stamp.core;
  const auto [entry, is_new] = line.holders.try_emplace(core);
  Holder& holder = entry->second;
  if (!is_new) return holder;
  held_[core].insert(key);
  shadow.ForEach(BytesOfLine(key.second), [&](Range part, const Shadow::History& history) {
    const auto miss = [&](const Access& write) {
      if (!view.Follows(write)) holder.missed.push_back({MaskOf(part, key.second), write});
    };
    if (history.write.tick != 0) miss(history.write);
    std::ranges::for_each(history.updates, miss);
  });
  return holder;
}

void ScalarCache::CheckRead(Key key, const Line& line, const Write& read, bool is_scalar,
                            const Viewpoint& view) {
  for (const Store& store : line.stores) {
    const Mask shared = store.bytes & read.bytes;
    if (shared != 0 && store.cached && IsAnother(read.access, is_scalar, store.access.core) &&
        view.Follows(store.access) && !FollowsFlush(view, store)) {
      Found(kUnflushed, store.access, read.access, key, shared);
    }
  }
}

void ScalarCache::CheckWrite(Key key, Line& line, const Write& write, bool is_scalar,
                             const Viewpoint& view) {
  for (const Store& store : line.stores) {
    if (!store.cached || !IsAnother(write.access, is_scalar, store.access.core)) continue;
    const bool races = (store.bytes & write.bytes) != 0 && !view.Follows(store.access);
    if (!races && !FollowsFlush(view, store)) {
      Found(kSharedLine, store.access, write.access, key, ~Mask{0});
    }
  }
  for (auto& [core, holder] : line.holders) {
    if (!IsAnother(write.access, is_scalar, core)) continue;
    // A line's first write is the likeliest to be ordered before the holder's next access.
    const bool known = std::ranges::any_of(holder.missed, [&](const Write& other) {
      return other.bytes == write.bytes && other.access.core == write.access.core &&
             other.access.site == write.access.site && other.access.lane == write.access.lane;
    });
    if (!known) holder.missed.push_back(write);
  }
}

void ScalarCache::ScalarRead(const Bytes& bytes, Mode mode, bool cached, const Viewpoint& view,
                             const Viewpoint& after) {
  for (int64_t at = LineOf(bytes.range.begin); at < bytes.range.end; at += kCacheLineBytes) {
    const Key key{bytes.allocation, at};
    if (!cached && !lines_.contains(key)) continue;
    Line& line = lines_[key];
    const Write read{MaskOf(bytes.range, at), {view.stamp, mode}};
    CheckRead(key, line, read, true, view);
    if (!cached) continue;
    for (const Write& write : Load(key, line, bytes.shadow, after).missed) {
      const Mask shared = write.bytes & read.bytes;
      if (shared != 0 && view.Follows(write.access)) {
        Found(kOldLine, write.access, read.access, key, shared);
      }
    }
  }
}

void ScalarCache::ScalarWrite(const Bytes& bytes, bool cached, const Viewpoint& view) {
  for (int64_t at = LineOf(bytes.range.begin); at < bytes.range.end; at += kCacheLineBytes) {
    const Key key{bytes.allocation, at};
    Line& line = lines_[key];
    const Write write{MaskOf(bytes.range, at), {view.stamp, Mode::kScalarGmWrite}};
    if (cached) {
      const std::vector<Write>& missed = Load(key, line, bytes.shadow, view).missed;
      for (const Write& other : missed) {
        // One instruction may have left several parts.
        const bool races =
            !view.Follows(other.access) && std::ranges::any_of(missed, [&](const Write& part) {
              return part.access == other.access && (part.bytes & write.bytes) != 0;
            });
        if (!races) Found(kSharedLine, write.access, other.access, key, ~Mask{0});
      }
    }
    CheckWrite(key, line, write, true, view);
    for (Store& store : line.stores) {
      // A write that bypasses the cache leaves a line as dirty as it was.
      if (cached || !store.cached) store.bytes &= ~write.bytes;
    }
    std::erase_if(line.stores, [](const Store& store) { return store.bytes == 0; });
    line.stores.push_back({write, cached, cached ? 0 : view.stamp.tick});
  }
}

void ScalarCache::CopyAccess(const Bytes& bytes, Mode mode, const Viewpoint& view) {
  if (bytes.range.empty()) return;
  const Key end{bytes.allocation, bytes.range.end};
  for (auto line = lines_.lower_bound({bytes.allocation, LineOf(bytes.range.begin)});
       line != lines_.end() && line->first < end; ++line) {
    const Write access{MaskOf(bytes.range, line->first.second), {view.stamp, mode}};
    if (Writes(mode)) {
      CheckWrite(line->first, line->second, access, false, view);
    } else {
      CheckRead(line->first, line->second, access, false, view);
    }
  }
}

void ScalarCache::WriteBack(Key key, const Stamp& flush) {
  const auto line = lines_.find(key);
  line->second.holders.erase(flush.core);
  for (Store& store : line->second.stores) {
    if (store.access.core == flush.core && store.visible_at == 0) store.visible_at = flush.tick;
  }
  if (line->second.holders.empty() && line->second.stores.empty()) lines_.erase(line);
}

void ScalarCache::Flush(const Stamp& flush, uint32_t allocation, int64_t offset) {
  const Key key{allocation, LineOf(offset)};
  last_flushes_[{flush.core, allocation}] = {flush, BytesOfLine(key.second)};
  Release(flush, key);
}

void ScalarCache::Release(const Stamp& flush, LinePlace line) {
  if (held_[flush.core].erase(line) != 0) WriteBack(line, flush);
}

void ScalarCache::FlushAll(const Stamp& flush) {
  for (const Key& key : held_[flush.core]) WriteBack(key, flush);
  held_.erase(flush.core);
}

std::optional<LineFlush> ScalarCache::FlushBeside(const StalePair& pair) const {
  if (pair.cause == kSharedLine) return std::nullopt;
  const Access& cached = pair.cause == kUnflushed ? pair.first : pair.second;
  const auto last = last_flushes_.find({cached.core, pair.allocation});
  if (last == last_flushes_.end() || last->second.line.Overlaps(pair.range)) return std::nullopt;
  const Tick tick = last->second.stamp.tick;
  const bool is_in_place = pair.cause == kUnflushed ? tick >= cached.tick : tick <= cached.tick;
  return is_in_place ? std::optional(last->second) : std::nullopt;
}

void ScalarCache::Retire(int core) {
  last_flushes_.erase(last_flushes_.lower_bound({core, 0}),
                      last_flushes_.lower_bound({core + 1, 0}));
  for (const Key& key : held_[core]) {
    const auto line = lines_.find(key);
    const auto holder = line->second.holders.extract(core);
    if (holder.mapped().unflushed_poll) found_.push_back(*holder.mapped().unflushed_poll);
    if (line->second.holders.empty() && line->second.stores.empty()) lines_.erase(line);
  }
  held_.erase(core);
}

void ScalarCache::Forget(uint32_t allocation) {
  std::erase_if(last_flushes_, [&](const auto& entry) { return entry.first.second == allocation; });
  auto line = lines_.lower_bound({allocation, 0});
  for (; line != lines_.end() && line->first.first == allocation; line = lines_.erase(line)) {
    for (const auto& [core, holder] : line->second.holders) {
      if (holder.unflushed_poll) found_.push_back(*holder.unflushed_poll);
      held_[core].erase(line->first);
    }
  }
}

void ScalarCache::Finish() {
  for (const auto& [key, line] : lines_) {
    for (const auto& [core, holder] : line.holders) {
      if (holder.unflushed_poll) found_.push_back(*holder.unflushed_poll);
    }
  }
}

}  // namespace vnpu::check
