#pragma once

#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <thread>

#include "client/lib/transport.h"

namespace vnpu {

// Tells a server that this process is alive, from a thread of its own. Any thread may use it.
class Heartbeat {
 public:
  // `member` is empty outside a run. With an embedded server it does nothing.
  Heartbeat(Transport& transport, const std::string& member);

  // The lease of `holder`, a client or a member, is renewed from Add until Remove.
  void Add(const std::string& holder);
  void Remove(const std::string& holder);

 private:
  void Beat(const std::stop_token& stop);
  // Keeps one Attend call open, across broken links.
  void Attend();

  Transport& transport_;
  const std::string member_;
  std::unique_ptr<Transport::OpenCall> attendance_;

  std::mutex mutex_;  // Guards the set.
  std::set<std::string> holders_;
  std::jthread thread_;
};

}  // namespace vnpu
