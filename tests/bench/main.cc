#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <map>
#include <numeric>
#include <vector>

#include "tests/bench/workloads.h"

namespace vnpu::bench {
namespace {

constexpr int kWarmUpRounds = 300;

double NanosecondsOf(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

void Time(int64_t units, const std::function<void()>& work) {
  fmt::print("{{\"mean_ns\": {}}}\n", NanosecondsOf(work) / static_cast<double>(units));
}

void TimeRounds(const Job& job, int units, const std::function<void()>& round) {
  for (int i = 0; i < kWarmUpRounds; ++i) round();
  std::vector<double> times(job.count);
  for (double& time : times) time = NanosecondsOf(round) / units;
  std::ranges::sort(times);
  fmt::print("{{\"mean_ns\": {}, \"median_ns\": {}, \"p99_ns\": {}}}\n",
             std::accumulate(times.begin(), times.end(), 0.0) / static_cast<double>(times.size()),
             times[times.size() / 2], times[times.size() * 99 / 100]);
}

void Require(bool holds, const std::string& otherwise) {
  if (holds) return;
  fmt::print(stderr, "vnpu_bench: {}\n", otherwise);
  std::_Exit(1);
}

}  // namespace vnpu::bench

int main(int argc, char** argv) try {
  namespace bench = vnpu::bench;
  const std::map<std::string, void (*)(const bench::Job&)> workloads = {
      {"posted", bench::PostedPingPong},
      {"blocking", bench::BlockingPingPong},
      {"unary", bench::UnaryPingPong},
      {"stream", bench::Stream},
      {"stream-sync-all", bench::StreamWithSyncAll},
      {"park", bench::ParkCalls},
      {"relay", bench::ServeRelay},
      {"bare-stream", bench::BareStreamPingPong},
      {"bare-unary", bench::BareUnaryPingPong},
      {"bare-round-trips", bench::BareRoundTrips},
      {"bare-batches", bench::BareBatches},
      {"redis", bench::RedisPingPong},
      {"redis-pipelined", bench::RedisPipelined},
      {"plain-add", bench::PlainAdd},
  };
  bench::Require(argc == 6 && workloads.contains(argv[1]),
                 "usage: vnpu_bench WORKLOAD ADDRESS SIDE COUNT SIZE");
  workloads.at(argv[1])({argv[2], std::stoi(argv[3]), std::stoll(argv[4]), std::stoi(argv[5])});
} catch (const std::exception& error) {
  vnpu::bench::Require(false, error.what());
}
