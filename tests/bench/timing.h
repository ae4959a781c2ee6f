// What the benchmark's Ascend C programs share.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <functional>
#include <string>
#include <vector>

#include "acl/acl.h"

template <typename T>
T* ToDevice(const std::vector<T>& values) {
  void* address = nullptr;
  const size_t bytes = values.size() * sizeof(T);
  aclrtMalloc(&address, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemcpy(address, bytes, values.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE);
  return static_cast<T*>(address);
}

template <typename T>
void FromDevice(std::vector<T>& values, const T* address) {
  const size_t bytes = values.size() * sizeof(T);
  aclrtMemcpy(values.data(), bytes, address, bytes, ACL_MEMCPY_DEVICE_TO_HOST);
}

inline double PeakMegabytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") {
  }
  double kibibytes = 0;
  status >> kibibytes;
  return kibibytes * 1024 / 1e6;
}

inline void ResetPeak() { std::ofstream("/proc/self/clear_refs") << 5; }

template <typename Launch>
double NanosecondsOf(aclrtStream stream, Launch launch) {
  const auto start = std::chrono::steady_clock::now();
  launch();
  aclrtSynchronizeStream(stream);
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
}

// Prints, as a line of JSON, the times of a process's first two launches and the memory that they
// add.
template <typename Launch>
void TimeLaunches(Launch launch) {
  ResetPeak();
  const double before = PeakMegabytes();
  const double first = NanosecondsOf(nullptr, launch);
  const double second = NanosecondsOf(nullptr, launch);
  std::printf("{\"first_ns\": %f, \"second_ns\": %f, \"megabytes\": %f}\n", first, second,
              PeakMegabytes() - before);
}

// Times vnpu and its baseline. The two take turns, so that both meet the same machine. Each turn
// begins with a run that warms up and does not count. Prints the medians as one line of JSON.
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
