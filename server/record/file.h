// A recording as a file: a magic, the format's version, the body's size, the body and its CRC-32.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "common/isa/level.h"

namespace vnpu::v1 {
class Recording;
}

namespace vnpu::record {

// A file's version is the level of the instruction set that it needs, so that a recording of old
// instructions stays open to old releases.
inline constexpr uint32_t kFormatVersion = kInstructionLevel;
// Protocol Buffers reads no longer message.
inline constexpr int64_t kMaxBodyBytes = INT32_MAX;

// Writes what the recording holds when this is made; it may grow meanwhile.
class FileWriter {
 public:
  explicit FileWriter(std::shared_ptr<const v1::Recording> recording);

  // Does about `budget` instructions' worth of work, and returns true if there is more to do.
  bool Step(int64_t budget);
  // Once there is no more to do.
  std::string Take();

 private:
  void Append(const v1::Recording& part);

  const std::shared_ptr<const v1::Recording> recording_;
  const int end_;
  int next_ = 0;
  uint32_t version_ = kFirstInstructionLevel;
  std::string bytes_;
  uint32_t checksum_ = 0;
};

// Throws InvalidArgument, with the cause and the file's name, unless it is a whole recording of a
// version that this release knows.
std::shared_ptr<const v1::Recording> ReadRecording(const std::string& path);

}  // namespace vnpu::record
