// The packed form of a batch of instructions.
//
// A batch has 64 registers, each holding an Instruction as little-endian 64-bit words, all zero at
// its start. An instruction is a register's number (one byte), a varint whose bits say which words
// change, and for each such word a varint to XOR into it. A loop's line keeps its registers, so it
// costs only the addresses that moved. Batches stand alone, so any one can be sent again.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "vnpu/detail/instruction.h"

namespace vnpu {

inline constexpr int kCodecRegisters = 64;

// The registers of one batch, zeroed on first use so that a batch of one stays cheap.
class CodecRegisters {
 public:
  void Clear() { used_ = 0; }
  Instruction& operator[](int number) {
    if ((used_ >> number & 1) == 0) {
      used_ |= uint64_t{1} << number;
      registers_[number] = Instruction();
    }
    return registers_[number];
  }

 private:
  uint64_t used_ = 0;
  std::array<Instruction, kCodecRegisters> registers_;
};

class Encoder {
 public:
  // Packs `instruction` with `site` in place of its own.
  void Add(const Instruction& instruction, uint32_t site);
  size_t bytes() const { return size_; }
  // Returns the batch and starts the next.
  std::string Take();

 private:
  CodecRegisters registers_;
  std::string buffer_;
  size_t size_ = 0;
  uint32_t second_is_next_ = 0;  // A bit for each pair of registers.
};

// The number of instructions in `packed`, or nothing if it is malformed.
std::optional<size_t> CountPacked(std::string_view packed);

class Decoder {
 public:
  // `packed` must have passed CountPacked, and must outlive its decoding.
  void Start(std::string_view packed);
  bool done() const { return next_ == end_; }
  // Valid until the next call.
  const Instruction& Next();

  // These concern the last instruction. One line of a loop tends to keep its register.
  int last_register() const { return last_register_; }
  // Whether it differs from the register's previous one in at most that operand's offset and limit.
  bool HasOnlyMoved(int operand) const {
    const size_t word = (offsetof(Instruction, operands) + operand * sizeof(Operand)) / 8;
    return (last_changes_ & ~(uint64_t{3} << word)) == 0;
  }
  bool HasRepeated() const { return last_changes_ == 0; }

 private:
  CodecRegisters registers_;
  int last_register_ = 0;
  uint64_t last_changes_ = 0;
  const char* next_ = nullptr;
  const char* end_ = nullptr;
};

}  // namespace vnpu
