// What a core knows of the Matmul objects of a mixed kernel, from REGIST_MATMUL_OBJ on.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "client/ascendc/kernel/matmul/channel.h"
#include "vnpu/ascendc/matmul/object.h"

namespace vnpu::ascendc::matmul {

// An object's work between the call that starts it and the one that takes its result.
struct Progress {
  struct Result {
    Place place;  // In the user's workspace.
    int64_t request;
  };

  std::optional<Multiply> tile;  // Of the last Iterate.
  bool taken = false;            // By GetTensorC.
  // Two vector cores share L0C, so a tile's terms are sent only with the request to store it.
  std::vector<Multiply> terms;
  std::deque<Result> results;
  std::deque<int64_t> awaited;  // The requests that WaitIterateAll and its kin will wait for.
};

struct Session {
  // Room in the staging area. It replaces what `owner` had, once no term needs that.
  Operand Stage(const void* owner, int64_t bytes, Line line);

  struct Staged {
    const void* owner;  // Null once it has been replaced.
    int64_t bytes;
  };

  int objects = 0;
  std::optional<Channel> channel;  // On a vector core that hands its work over.
  std::map<const Object*, Progress> progress;
  std::map<int64_t, Staged> staged;  // By offset.
};

Session& CurrentSession();

// A vector core's L1 tensor, as its cube core sees it: each vector core has a share of L1.
Operand InSharedL1(Operand operand, Line line);

}  // namespace vnpu::ascendc::matmul
