#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "server/check/access.h"
#include "server/check/clock.h"
#include "server/check/gm_line.h"
#include "server/check/shadow.h"

namespace vnpu::check {

// Two accesses for which the hardware's scalar cache could give another value than our coherent GM.
struct StalePair {
  enum class Cause : uint8_t {
    kUnflushed,   // `second` reads what `first` stored, but not after its flush.
    kOldLine,     // `second` reads from a line that may have been loaded before `first` wrote.
    kSharedLine,  // Writing back the line that `first` stored to may undo `second`.
  };

  Cause cause;
  Access first;
  Access second;
  uint32_t allocation;
  Range range;
};

// A flush of one line of GM.
struct LineFlush {
  Stamp stamp;
  Range line;
};

// Follows, by order alone, which core may hold which line of GM in its scalar cache.
// Accesses are shown to it before they enter the shadow.
class ScalarCache {
 public:
  struct Bytes {
    uint32_t allocation;
    Range range;
    const Shadow& shadow;
  };

  explicit ScalarCache(std::vector<StalePair>& found) : found_(found) {}

  bool empty() const { return lines_.empty(); }
  int64_t size() const { return std::ssize(lines_); }
  bool Has(LinePlace line) const { return lines_.contains(line); }

  // Notes that `poll` found a write that was not otherwise ordered before it. On the hardware that
  // proves that the write's line had been flushed.
  void Witness(const Bytes& bytes, const Access& write, const Access& poll);

  // `view` is the order before the read, and `after` includes what it gains as a poll.
  void ScalarRead(const Bytes& bytes, Mode mode, bool cached, const Viewpoint& view,
                  const Viewpoint& after);
  void ScalarWrite(const Bytes& bytes, bool cached, const Viewpoint& view);
  // Any access that does not come from the scalar unit.
  void CopyAccess(const Bytes& bytes, Mode mode, const Viewpoint& view);

  void Flush(const Stamp& flush, uint32_t allocation, int64_t offset);
  void FlushAll(const Stamp& flush);
  // What a flush does to one line, if its core holds that.
  void Release(const Stamp& flush, LinePlace line);
  // A flush in the place where the pair needs one, but of another line of its allocation.
  std::optional<LineFlush> FlushBeside(const StalePair& pair) const;
  // The core's block has left the chip, so later writes need not be kept for it.
  void Retire(int core);
  // Drops the lines of an allocation that is being freed.
  void Forget(uint32_t allocation);
  // At the end of the launch: finds the polled writes that were never flushed.
  void Finish();

 private:
  using Key = LinePlace;
  using Mask = LineMask;

  struct Write {
    Mask bytes;
    Access access;
  };
  struct Store : Write {
    bool cached;
    Tick visible_at;  // The tick of S from which others can see it; 0 while it is unflushed.
  };
  struct Holder {
    std::vector<Write> missed;  // Others' writes that are not ordered before the load.
    std::optional<StalePair> unflushed_poll;
  };
  struct Line {
    std::map<int, Holder> holders;  // By core.
    std::vector<Store> stores;      // The last cached write to each byte, and any uncached since.
  };

  static bool IsAnother(const Access& access, bool is_scalar, int core);
  static bool FollowsFlush(const Viewpoint& view, const Store& store);

  Holder& Load(Key key, Line& line, const Shadow& shadow, const Viewpoint& view);
  void CheckRead(Key key, const Line& line, const Write& read, bool is_scalar,
                 const Viewpoint& view);
  void CheckWrite(Key key, Line& line, const Write& write, bool is_scalar, const Viewpoint& view);
  void Found(StalePair::Cause cause, const Access& first, const Access& second, Key key,
             Mask bytes);
  void WriteBack(Key key, const Stamp& flush);

  std::vector<StalePair>& found_;
  std::map<Key, Line> lines_;
  std::map<std::pair<int, uint32_t>, LineFlush> last_flushes_;  // By core and allocation.
  std::map<int, std::set<Key>> held_;                           // By core.
};

}  // namespace vnpu::check
