#pragma once

#include <cstdint>
#include <string_view>

namespace vnpu::script {

// FNV-1a over a series of texts: the same on every machine, unlike std::hash. It tells programs
// apart that differ by accident, not by design.
class Digest {
 public:
  void Add(std::string_view text) {
    for (const char c : text) AddByte(c);
    AddByte('\n');
  }

  uint64_t value() const { return value_; }

 private:
  void AddByte(char c) { value_ = (value_ ^ static_cast<uint8_t>(c)) * 0x100000001b3; }

  uint64_t value_ = 0xcbf29ce484222325;
};

}  // namespace vnpu::script
