#pragma once

#include "client/ascendc/host/runtime.h"
#include "client/ascendc/support/problem.h"

namespace vnpu::ascendc {

// Whoever holds the runtime on which acl calls and launches act, and hears how they went: a
// compiled program (program.h), or the user of the C interface. Any thread may call.
class Owner {
 public:
  // Opens the runtime if need be, which may throw an Error. Null if there is none to be had.
  virtual Runtime* NeedRuntime() = 0;
  // Null unless it is open already.
  virtual Runtime* OpenRuntime() = 0;

  virtual void Receive(const LaunchResult& result) = 0;
  // The host code goes on.
  virtual void Complain(const Problem& problem) = 0;
  // The host code cannot sensibly go on. A program ends here.
  virtual void GiveUp(const Problem& problem, Ending ending) = 0;

 protected:
  ~Owner() = default;
};

}  // namespace vnpu::ascendc
