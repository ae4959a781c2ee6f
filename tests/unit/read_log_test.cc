// Reads of memory that nothing has written are only logged, and no race or byte is lost by that.
#include "server/check/read_log.h"

#include <gtest/gtest.h>

#include <set>
#include <tuple>

#include "server/check/shadow.h"
#include "tests/unit/model/generator.h"

namespace vnpu::check {
namespace {

constexpr int kRowBytes = 16;
constexpr int kMatrixBytes = 20 * kRowBytes;

// Reads tiles of a matrix, some of them again and again.
void ReadTiles(uint32_t seed, Shadow& shadow) {
  test::Dice dice(seed);
  const Clock clock;
  std::vector<Conflict> conflicts;
  for (Tick tick = 1, end = 2 + dice.Below(200); tick < end; ++tick) {
    const Stamp stamp{tick, dice.Below(2), static_cast<SiteId>(dice.Below(2)), Pipe::MTE2};
    const int corner = 4 * kRowBytes * dice.Below(4) + 4 * dice.Below(3);
    const int width = dice.OneOf<int>({4, 4, 7});
    for (int row = 0, rows = dice.OneOf<int>({1, 4, 4}); row < rows; ++row) {
      const int begin = corner + row * (dice.Percent(3) ? kRowBytes + 1 : kRowBytes);
      shadow.Record({begin, begin + width}, Mode::kRead, {stamp, clock, false}, conflicts);
    }
  }
}

auto RacesOfAWrite(Shadow& shadow) {
  std::vector<Conflict> conflicts;
  shadow.Record({0, kMatrixBytes}, Mode::kWrite, {Stamp{1, 2, 0, Pipe::MTE3}, Clock(), false},
                conflicts);
  std::set<std::tuple<int64_t, Tick>> by_byte;
  for (const Conflict& conflict : conflicts) {
    for (int64_t at = conflict.range.begin; at < conflict.range.end; ++at) {
      by_byte.emplace(at, conflict.earlier.tick);
    }
  }
  return by_byte;
}

TEST(ReadLog, GivesTheRacesAndTheBytesThatHistoriesWould) {
  for (uint32_t seed = 0; seed < 200; ++seed) {
    Shadow logged;
    Shadow plain;
    plain.StopLogging();
    ReadTiles(seed, logged);
    ReadTiles(seed, plain);

    std::vector<ReadLog::Pieces> tiles;
    for (const ReadLog::Entry& entry : logged.log().entries()) tiles.push_back(entry.pieces);
    const std::vector<Range> ranges = Sorted(tiles);
    EXPECT_TRUE(std::ranges::is_sorted(ranges, {}, &Range::begin)) << "seed " << seed;
    std::set<int64_t> bytes;
    for (const Range range : ranges) {
      for (int64_t at = range.begin; at < range.end; ++at) bytes.insert(at);
    }

    const auto races = RacesOfAWrite(plain);
    std::set<int64_t> raced_bytes;
    for (const auto& [at, tick] : races) raced_bytes.insert(at);
    EXPECT_EQ(RacesOfAWrite(logged), races) << "seed " << seed;
    EXPECT_EQ(bytes, raced_bytes) << "seed " << seed;
  }
}

TEST(ReadLog, CountsTheRowsOfItsTilesButNotHowOftenTheyAreRead) {
  constexpr int kTiles = 10, kRows = 100;
  ReadLog log;
  for (Tick tick = 1; tick < 20 * kTiles; ++tick) {
    for (int64_t row = 0; row < kRows; ++row) {
      const int64_t begin = 2 * (row * kTiles + static_cast<int64_t>(tick % kTiles));
      log.Add({{tick, 0, 0, Pipe::MTE2}}, {begin, begin + 1});
    }
  }
  EXPECT_EQ(log.size(), kTiles * kRows);
}

}  // namespace
}  // namespace vnpu::check
