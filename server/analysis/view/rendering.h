// Turns a recording into a document for people.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "server/record/replay.h"

namespace vnpu::view {

enum class Format : uint8_t { kPage, kTrace };

// Makes three Replays of the recording, so that only what is shown is ever held: for the findings,
// for their places in time, and for the stretches around those.
class Rendering {
 public:
  // Throws what Replay throws, as do the methods.
  Rendering(const std::shared_ptr<const v1::Recording>& recording,
            const record::ReplayOptions& options, Format format);
  ~Rendering();

  // Does about `budget` instructions' worth of work, and returns true if there is more to do.
  bool Step(int64_t budget);
  // Does the remaining steps, and returns the document.
  std::string Finish();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace vnpu::view
