// Reads one client's recorded batches, and rewrites them for a replay that differs.
#pragma once

#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include "server/record/entries.h"

namespace vnpu::record {

// What takes the place of the flags and pipe barriers at a site; nothing, to leave them out.
using Replacement = std::vector<Instruction>;
using Edits = std::unordered_map<const v1::Site*, const Replacement*>;

bool IsFlagOrPipeBarrier(const Instruction& instruction);

// Each of the client's batches must be given once, in order, to Read or Rewrite. They throw
// InvalidArgument if it is malformed.
class ClientBatches {
 public:
  // `site` is null if it is unknown.
  using Visit = std::function<void(const Instruction&, const v1::Site* site, bool is_withdrawn)>;

  // `pipe` is the one that the client drives, or kNone.
  ClientBatches(const LaunchEntries& entries, Pipe pipe) : entries_(&entries), pipe_(pipe) {}

  void Read(const v1::Recording::Batch& batch, const Visit& visit);
  // For one that has been read already.
  void ReadAgain(const v1::Recording::Batch& batch, const Visit& visit) const;
  // With the edits made and a withdrawn call left out. What is left out still takes its position.
  device::Batch Rewrite(const v1::Recording::Batch& batch, const Edits& edits);

 private:
  const LaunchEntries* entries_;
  Pipe pipe_;
  std::vector<const v1::Site*> sites_ = {nullptr};
};

// As it was submitted.
device::Batch BatchOf(const v1::Recording::Batch& batch);

}  // namespace vnpu::record
