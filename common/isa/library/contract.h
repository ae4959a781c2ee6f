// What a call of a vector library reads, writes and spoils. The client checks the call against it,
// and the server takes its footprints from it.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "common/isa/footprint.h"
#include "common/isa/library/arguments.h"
#include "common/isa/row.h"

namespace vnpu::library {

// The manual gives no sizes, so each is the least that any implementation could do with.
enum class ScratchRule : uint8_t {
  kNone,
  kOptional,  // Needs none for some shapes or types. Spoils a block.
  kRepeat,    // Needs and spoils a repeat.
  kCopy,      // Needs a repeat, and spoils as much as its first tensor holds.
  kRow,       // Needs a row of floats, and spoils as much as its first tensor holds.
  kPairs,     // Needs and spoils a score and an index for each element.
};

// How an output may lie on an input.
enum class Overlap : uint8_t {
  kApart,
  kSameStart,  // The manual forbids any, but published kernels work in place with such calls.
  kAny,
};

struct ScratchBytes {
  int64_t least = 0;
  int64_t most = 0;
};

// Where a tensor's elements lie. A formula sees them as a dense matrix of `rows` by `columns`.
struct View {
  int64_t rows = 1;
  int64_t columns = 0;
  int64_t pitch = columns;
  bool fills_block = false;  // Each row is one value, repeated to fill a block.
  bool fractal = false;      // In strips of 16 columns, one after another.
};

struct TensorUse {
  std::string_view name;
  View view;
  bool read = false;
  bool written = false;
  bool optional = false;
  bool present = false;
  DataType type = DataType::kUint8;
  int64_t start = 0;  // In bytes of UB.

  Footprint footprint() const;
};

class Contract;

struct Function {
  std::string_view name;
  void (*signature)(Contract& contract, const LibraryParameters& parameters);
  TypeSet types;
  ScratchRule scratch;
  Overlap overlap;
};

ScratchBytes ScratchFor(ScratchRule rule, int64_t rows, int64_t columns, int element_bytes);

class Contract {
 public:
  Contract(const Function& function, const LibraryArguments& arguments);

  // Why the arguments are illegal; empty if they are not. The rest is only for legal ones.
  const std::string& refusal() const { return refusal_; }
  std::string TakeRefusal() { return std::move(refusal_); }
  std::span<const TensorUse> tensors() const { return std::span(tensors_).first(count_); }
  // Whether one of its tensors has no elements, so that the call does nothing.
  bool empty() const;

  // For signatures. Each of the first three describes the next tensor.
  TensorUse& In(std::string_view name, const View& view) { return Add(name, view, true, false); }
  TensorUse& Out(std::string_view name, const View& view) { return Add(name, view, false, true); }
  TensorUse& InOut(std::string_view name, const View& view) { return Add(name, view, true, true); }
  // `count` elements of a tensor's type, rounded up to whole blocks.
  int64_t Padded(int64_t count, int tensor) const;
  void Require(bool condition, std::string_view rule);

 private:
  TensorUse& Add(std::string_view name, const View& view, bool read, bool written);
  void CheckTensors();

  const Function* function_;
  std::array<TensorUse, kMaxLibraryTensors> tensors_;
  int count_ = 0;
  std::string refusal_;
};

}  // namespace vnpu::library
