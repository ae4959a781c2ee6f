// The benchmark's workloads. Each is one process's part, and prints its figures as a line of JSON.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace vnpu::bench {

struct Job {
  std::string address;
  int side = 0;       // Of a ping-pong: 0 serves, 1 returns.
  int64_t count = 0;  // Rounds, or instructions.
  int size = 0;       // The depth of a pipeline, or the number of cores or of parked calls.
};

// vnpu_workloads.cc
void PostedPingPong(const Job& job);
void BlockingPingPong(const Job& job);
void Stream(const Job& job);
void StreamWithSyncAll(const Job& job);

// grpc_workloads.cc
void UnaryPingPong(const Job& job);
void ParkCalls(const Job& job);
void BareStreamPingPong(const Job& job);
void BareUnaryPingPong(const Job& job);
void BareRoundTrips(const Job& job);
void BareBatches(const Job& job);

// relay_server.cc
void ServeRelay(const Job& job);

// baselines.cc
void RedisPingPong(const Job& job);
void RedisPipelined(const Job& job);
void PlainAdd(const Job& job);

// main.cc
// Runs `work`, and prints the time for each of its `units`.
void Time(int64_t units, const std::function<void()>& work);
// Warms up, then times each of job.count rounds. Prints the times for one of a round's `units`.
void TimeRounds(const Job& job, int units, const std::function<void()>& round);
// Exits, saying why, unless `holds`.
void Require(bool holds, const std::string& otherwise);

}  // namespace vnpu::bench
