#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <thread>
#include <vector>

namespace vnpu {

// Forwards TCP connections to a server on loopback, and cuts them on request.
class CuttingProxy {
 public:
  CuttingProxy(const std::string& server_address, uint32_t seed);
  ~CuttingProxy();

  const std::string& address() const { return address_; }

  // Has one of the next few reads, in either direction, forwarded only in part. Its connection is
  // then closed.
  void OrderCut() { ++ordered_; }
  int cuts() const { return cuts_; }
  // While it is down, every connection is closed as soon as it carries anything.
  void SetDown(bool down) { down_ = down; }
  int refusals() const { return refusals_; }

 private:
  void Run();
  void Accept();
  // Returns false once the connection must be closed.
  bool Forward(int from, int to);

  const uint16_t server_port_;
  const int listener_;
  std::string address_;
  std::mt19937 random_;
  std::vector<int> sockets_;  // In pairs.
  std::atomic<int> ordered_ = 0;
  std::atomic<int> cuts_ = 0;
  std::atomic<int> refusals_ = 0;
  std::atomic<bool> down_ = false;
  std::thread thread_;
};

}  // namespace vnpu
