// Checks a library call against its contract. The server sees only the bytes that a call touches,
// so what concerns one tensor or two is checked here, where each has its name.
#include "vnpu/ascendc/library/call.h"

#include <fmt/core.h>

#include <algorithm>

#include "client/ascendc/kernel/kernel_core.h"
#include "common/isa/arguments.h"
#include "common/isa/library/functions.h"
#include "vnpu/ascendc/pipe.h"

namespace vnpu::ascendc {
namespace {

using library::Contract;
using library::TensorUse;
using enum FindingKind;

constexpr int64_t kBlock = LibraryArguments::kBlockBytes;

struct Bytes {
  int64_t begin = 0;
  int64_t end = 0;

  int64_t size() const { return end - begin; }
};

Bytes ExtentOf(const TensorUse& tensor) {
  const Footprint footprint = tensor.footprint();
  return footprint.empty() ? Bytes() : Bytes{footprint.start, footprint.end()};
}

// Each check stops the launch if it fails.
class Checker {
 public:
  Checker(const library::Function& function, const LibraryParameters& parameters, Line line)
      : function_(function), parameters_(parameters), line_(line) {}

  [[noreturn]] void Stop(FindingKind kind, std::string&& why) const {
    why.insert(0, fmt::format("{}: ", function_.name));
    Fault(kind, std::move(why), line_);
  }

  // Signatures count on this.
  void CheckSizes() const {
    const auto [a, b, c, d] = parameters_.sizes;
    for (const int64_t size :
         {parameters_.rows, parameters_.columns, parameters_.pitch, a, b, c, d}) {
      if (size >= 0 && size <= LibraryArguments::kLargestSize) continue;
      Stop(kBadArgument, fmt::format("a size is {}; it must be from 0 to {}", size,
                                     LibraryArguments::kLargestSize));
    }
  }

  void CheckPlace(std::string_view name, const Operand& operand, int64_t bytes) const {
    RequireBuffer(operand, line_);
    const int64_t begin = operand.offset;
    const int64_t end = begin + bytes;
    if (operand.memory != Memory::UB) Stop(kBadArgument, fmt::format("{} must be in UB", name));
    if (begin < 0 || end > BytesOf(Memory::UB)) {
      Stop(kOutOfBounds, fmt::format("{} takes ub[{}:{}], but ub has {} bytes", name, begin, end,
                                     BytesOf(Memory::UB)));
    }
    if (begin % kBlock != 0) {
      Stop(kMisaligned, fmt::format("{} starts at byte {} of ub, which is no multiple of {}", name,
                                    begin, kBlock));
    }
    if (operand.limit > 0 && end > operand.limit) {
      Stop(kOutOfBounds, fmt::format("{} takes ub[{}:{}], but its tensor ends at byte {}", name,
                                     begin, end, operand.limit));
    }
  }

  void CheckOutputsApart(const Contract& contract) const {
    if (function_.overlap == library::Overlap::kAny) return;
    const bool allows_in_place = function_.overlap == library::Overlap::kSameStart;
    for (const TensorUse& output : contract.tensors()) {
      for (const TensorUse& other : contract.tensors()) {
        const bool in_place = allows_in_place && other.read && other.start == output.start;
        if (!output.written || &other == &output || in_place) continue;
        CheckApart(output.name, ExtentOf(output), other);
      }
    }
  }

  // Returns the bytes that the call spoils.
  Bytes CheckScratch(const Contract& contract, const AnyTensor& own) const {
    if (function_.scratch == library::ScratchRule::kNone) return {};
    const AnyTensor scratch =
        own.given ? own : AscendC::LocalTensor<uint8_t>(UnusedMemory(AscendC::TPosition::VECCALC));
    const std::string_view name = own.given
                                      ? "its scratch space"
                                      : "the scratch space that it takes from the TPipe's free UB";
    const auto [least, most] =
        library::ScratchFor(function_.scratch, parameters_.rows, parameters_.columns,
                            SizeOf(contract.tensors()[0].type));
    const int64_t room = RoomIn(scratch);
    if (room < least) {
      Stop(kBadArgument,
           fmt::format("{} has {} bytes, but it needs at least {}", name, room, least));
    }
    if (room == 0) return {};
    const Bytes spoiled = {scratch.operand.offset, scratch.operand.offset + std::min(room, most)};
    CheckPlace(name, scratch.operand, spoiled.size());
    for (const TensorUse& tensor : contract.tensors()) CheckApart(name, spoiled, tensor);
    return spoiled;
  }

 private:
  void CheckApart(std::string_view name, Bytes bytes, const TensorUse& other) const {
    const Bytes others = ExtentOf(other);
    const Bytes both = {std::max(bytes.begin, others.begin), std::min(bytes.end, others.end)};
    if (both.size() <= 0) return;
    Stop(kOverlap, fmt::format("{} and {} share ub[{}:{}], but must not overlap", name, other.name,
                               both.begin, both.end));
  }

  // Sort is told how much to use by its repeats, and every other call by its scratch's length.
  int64_t RoomIn(const AnyTensor& scratch) const {
    const Operand& start = scratch.operand;
    if (start.memory == Memory::kNone) return 0;
    const int64_t to_end = (start.limit > 0 ? start.limit : BytesOf(Memory::UB)) - start.offset;
    const bool by_length = function_.scratch != library::ScratchRule::kPairs;
    return std::max<int64_t>(by_length ? std::min(scratch.bytes, to_end) : to_end, 0);
  }

  const library::Function& function_;
  const LibraryParameters& parameters_;
  Line line_;
};

}  // namespace

LibraryCall& LibraryCall::Require(bool condition, const char* rule) {
  if (condition || KernelCore::Current().is_cube()) return *this;
  Checker(*library::FindFunction(function_), parameters_, line_).Stop(kBadArgument, rule);
}

Instruction LibraryCall::Check(std::initializer_list<AnyTensor> tensors) const {
  const library::Function& function = *library::FindFunction(function_);
  const Checker checker(function, parameters_, line_);
  checker.CheckSizes();
  LibraryArguments arguments{.function = function_, .parameters = parameters_};
  for (int i = 0; const AnyTensor& tensor : tensors) {
    arguments.tensors[i++] = {tensor.given, tensor.operand.type, tensor.operand.offset / kBlock};
  }
  Contract contract(function, arguments);
  if (!contract.refusal().empty()) checker.Stop(kBadArgument, contract.TakeRefusal());
  if (!contract.empty()) {
    for (int i = 0; const AnyTensor& tensor : tensors) {
      const TensorUse& use = contract.tensors()[i++];
      if (tensor.given) checker.CheckPlace(use.name, tensor.operand, ExtentOf(use).size());
    }
    checker.CheckOutputsApart(contract);
    const Bytes spoiled = uses_scratch_ ? checker.CheckScratch(contract, scratch_) : Bytes();
    arguments.scratch_block = spoiled.begin / kBlock;
    arguments.scratch_bytes = spoiled.size();
    arguments.scratch_is_taken = !scratch_.given;
  }
  Instruction instruction = Instruction::Of(Kind::kVector, kLibraryOp);
  instruction.operands[0].memory = instruction.operands[1].memory = Memory::UB;
  if (auto why = Pack(arguments, instruction)) checker.Stop(kBadArgument, std::move(*why));
  return instruction;
}

void LibraryCall::Post(std::initializer_list<AnyTensor> tensors) const {
  if (!KernelCore::Current().is_cube()) ascendc::Post(Check(tensors), line_);
}

uint64_t LibraryCall::Evaluate(std::initializer_list<AnyTensor> tensors) const {
  return KernelCore::Current().is_cube() ? 0 : ascendc::Evaluate(Check(tensors), line_);
}

}  // namespace vnpu::ascendc
