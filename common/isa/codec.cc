#include "common/isa/codec.h"

#include <bit>
#include <cstring>
#include <type_traits>

namespace vnpu {
namespace {

constexpr int kWords = sizeof(Instruction) / sizeof(uint64_t);
constexpr int kSiteWord = 1;
constexpr int kMaxVarintBytes = 10;
constexpr size_t kMaxInstructionBytes = 1 + (1 + kWords) * kMaxVarintBytes;

static_assert(std::endian::native == std::endian::little);
static_assert(std::has_unique_object_representations_v<Instruction>, "padding would be sent");
static_assert(kWords == 23 && offsetof(Instruction, operands) == 56 && sizeof(Operand) == 32);
static_assert(offsetof(Operand, offset) == 0 && offsetof(Operand, limit) == 8);
static_assert(offsetof(Instruction, site) == kSiteWord * sizeof(uint64_t));

uint64_t WordOf(const Instruction& instruction, int word) {
  uint64_t value = 0;
  std::memcpy(&value, reinterpret_cast<const char*>(&instruction) + 8 * word, sizeof value);
  return value;
}

void SetWord(Instruction& instruction, int word, uint64_t value) {
  std::memcpy(reinterpret_cast<char*>(&instruction) + 8 * word, &value, sizeof value);
}

char* PutVarint(char* out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) *out++ = static_cast<char>(value | 0x80);
  *out++ = static_cast<char>(value);
  return out;
}

uint64_t TakeVarint(const char*& in) {
  uint64_t value = static_cast<uint8_t>(*in++);
  if (value < 0x80) return value;
  value &= 0x7f;
  for (int shift = 7;; shift += 7) {
    const auto byte = static_cast<uint8_t>(*in++);
    value |= static_cast<uint64_t>(byte & 0x7f) << shift;
    if (byte < 0x80) return value;
  }
}

// Moves `in` past one varint, unless it is cut off or too long.
bool SkipVarint(const char*& in, const char* end) {
  for (int length = 0; length < kMaxVarintBytes && in != end; ++length) {
    if (static_cast<uint8_t>(*in++) < 0x80) return true;
  }
  return false;
}

}  // namespace

void Encoder::Add(const Instruction& instruction, uint32_t site) {
  if (buffer_.size() < size_ + kMaxInstructionBytes) {
    buffer_.resize(2 * size_ + kMaxInstructionBytes);
  }
  // Double buffering alternates between two ids or buffers on one line, so each gets a register.
  constexpr uint32_t kPairs = kCodecRegisters / 2;
  const uint32_t pair = site % kPairs;
  const uint32_t number = pair + (second_is_next_ >> pair & 1) * kPairs;
  second_is_next_ ^= 1U << pair;
  Instruction& previous = registers_[static_cast<int>(number)];

  uint64_t changes[kWords];
  int count = 0;
  uint64_t changed = 0;
#pragma GCC unroll 32
  for (int word = 0; word < kWords; ++word) {
    const uint64_t value =
        WordOf(instruction, word) ^ (word == kSiteWord ? instruction.site ^ site : 0);
    if (value == WordOf(previous, word)) [[likely]]
      continue;
    changes[count++] = value ^ WordOf(previous, word);
    changed |= uint64_t{1} << word;
    SetWord(previous, word, value);
  }

  char* out = buffer_.data() + size_;
  *out++ = static_cast<char>(number);
  out = PutVarint(out, changed);
  for (int i = 0; i < count; ++i) out = PutVarint(out, changes[i]);
  size_ = out - buffer_.data();
}

std::string Encoder::Take() {
  std::string packed = buffer_.substr(0, size_);
  size_ = 0;
  second_is_next_ = 0;
  registers_.Clear();
  return packed;
}

std::optional<size_t> CountPacked(std::string_view packed) {
  const char* in = packed.data();
  const char* const end = in + packed.size();
  size_t count = 0;
  for (; in != end; ++count) {
    if (static_cast<uint8_t>(*in++) >= kCodecRegisters) return std::nullopt;
    if (in != end && *in == 0) {  // Most flags in a loop change nothing.
      ++in;
      continue;
    }
    const char* header = in;
    if (!SkipVarint(in, end)) return std::nullopt;
    uint64_t changed = TakeVarint(header);
    if (changed >> kWords != 0) return std::nullopt;
    for (; changed != 0; changed &= changed - 1) {
      if (!SkipVarint(in, end)) return std::nullopt;
    }
  }
  return count;
}

void Decoder::Start(std::string_view packed) {
  registers_.Clear();
  next_ = packed.data();
  end_ = next_ + packed.size();
}

const Instruction& Decoder::Next() {
  const char* in = next_;
  last_register_ = static_cast<uint8_t>(*in++);
  last_changes_ = TakeVarint(in);
  Instruction& instruction = registers_[last_register_];
  for (uint64_t changed = last_changes_; changed != 0; changed &= changed - 1) {
    const int word = std::countr_zero(changed);
    SetWord(instruction, word, WordOf(instruction, word) ^ TakeVarint(in));
  }
  next_ = in;
  return instruction;
}

}  // namespace vnpu
