// A device with no server around it. Keeps protobuf out of the tests that use it.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "server/device/state/io.h"
#include "tests/unit/model/program.h"

namespace vnpu::test {

struct Finding {
  std::string kind;
  std::string severity;
  std::string message;
  std::string fix;
  std::vector<uint32_t> lines;
};

struct Outcome {
  bool over = false;
  bool stopped = false;
  std::vector<Finding> findings;
  std::string text;
  std::string serialized;

  std::set<std::string> Kinds() const;
};

class Rig {
 public:
  // Launches with the program's clients as the roster, or openly if it has none. Issues nothing.
  explicit Rig(const Program& program, const std::string& schedule = "", uint32_t seed = 0);
  ~Rig();

  // These are the device's inputs, with clients named by their place in the program. Nothing
  // moves until Run.
  device::Ticket Attach(int client);
  void Post(int client, const std::vector<Instruction>& code, bool finish = false);
  device::Ticket Call(int client, const Instruction& instruction, bool try_only = false);
  device::Ticket CallAnonymously(int core, const Instruction& instruction, bool try_only = false);
  // `who` is the client, or in an open launch the core.
  void Withdraw(int who, device::Ticket ticket, ErrorCode code);
  void Lose(int client);
  void TimeOut();
  void End();
  void WriteWorkspace(int64_t offset, int32_t value);

  // True if there is more to do.
  bool Run(int64_t budget = INT32_MAX);

  // Null while the call is parked. Throws if any ticket has been answered twice.
  const device::Reply* ReplyTo(device::Ticket ticket);
  bool Halted(int client);
  uint64_t Progress() const;
  int32_t ReadWorkspace(int64_t offset) const;
  // The data allocation and the live state of the launch.
  std::string Snapshot() const;
  Outcome Report() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

// Plays a whole program. The seed shuffles who arrives when, in what batches, how much the device
// does in between, and by which schedule.
Outcome Play(const Program& program, uint32_t seed);

}  // namespace vnpu::test
