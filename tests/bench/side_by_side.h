// Times vnpu and its baseline in one process.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <vector>

// The two take turns, so that both meet the same machine. Each turn begins with a run that warms
// up and does not count. Prints the medians as one line of JSON.
inline void TimeSideBySide(const std::function<void()>& vnpu, const std::function<void()>& baseline,
                           int runs_in_turn) {
  constexpr int kTurns = 5;
  using Times = std::vector<std::chrono::duration<double, std::nano>>;
  const auto take_turn = [&](const std::function<void()>& work, Times& times) {
    work();
    for (int run = 0; run < runs_in_turn; ++run) {
      const auto start = std::chrono::steady_clock::now();
      work();
      times.emplace_back(std::chrono::steady_clock::now() - start);
    }
  };
  const auto median = [](Times& times) {
    std::sort(times.begin(), times.end());
    return times[times.size() / 2].count();
  };
  Times ours;
  Times theirs;
  for (int turn = 0; turn < kTurns; ++turn) {
    take_turn(vnpu, ours);
    take_turn(baseline, theirs);
  }
  std::printf("{\"vnpu_ns\": %.0f, \"baseline_ns\": %.0f}\n", median(ours), median(theirs));
}
