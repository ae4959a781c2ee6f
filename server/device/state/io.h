// What goes into a device and what comes out of it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "server/check/sites.h"
#include "vnpu/error.h"

namespace vnpu::device {

// Names a call that awaits a Reply. The caller chooses it; 0 is none.
using Ticket = uint64_t;
// Names an attached client within its launch.
using ClientId = int;

// How the last instruction of a batch is awaited.
struct Call {
  Ticket ticket = 0;
  // The kernel needs its value. It is then a finding if illegal, where a blocking call is refused.
  bool for_value = false;
  // It is withdrawn unless it can complete at once.
  bool try_only = false;
};

struct Batch {
  std::vector<check::Site> sites;  // Extends the client's table, which counts from 1.
  bool sites_are_its_own = false;  // Instead, `sites` is the whole table, for this batch alone.
  std::string packed;
  Call call;
  bool finish = false;
};

// Every ticket gets exactly one.
struct Reply {
  Ticket ticket = 0;
  std::optional<ErrorCode> error;
  std::string message;
  uint64_t value = 0;
  std::string window;
};

// Tells a client that nothing more of its will run, although its launch goes on.
struct Halt {
  ClientId client;
  std::string message;
};

struct Outbox {
  std::vector<Reply> replies;
  std::vector<Halt> halts;
};

}  // namespace vnpu::device
