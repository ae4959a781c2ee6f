// The server's side of the vector libraries, given what no header would send.
#include <gtest/gtest.h>

#include <random>
#include <vector>

#include "common/isa/arguments.h"
#include "common/isa/library/functions.h"
#include "server/compute/operations.h"

namespace vnpu::compute {
namespace {

constexpr int64_t kUbBytes = 16 << 10;

Instruction RandomCall(Library function, std::mt19937& random) {
  const auto any = [&](std::initializer_list<int64_t> values) {
    return values.begin()[random() % values.size()];
  };
  LibraryArguments arguments{.function = function, .scratch_bytes = any({0, 32})};
  const bool all_present = random() % 2 == 0;
  for (auto& tensor : arguments.tensors) {
    tensor = {all_present || random() % 4 != 0, static_cast<DataType>(random() % 13),
              any({0, 1, 64})};
    if (tensor.type == DataType::kDouble) tensor.type = DataType::kFloat;
  }
  while (!library::FindFunction(function)->types.Has(arguments.tensors[0].type)) {
    arguments.tensors[0].type = static_cast<DataType>(random() % 13);
  }
  LibraryParameters& p = arguments.parameters;
  p.rows = any({0, 1, 2, 16, LibraryArguments::kLargestSize});
  p.pitch = any({0, 16, 32, 32, 512});
  p.columns = any({0, 1, 5, p.pitch, p.pitch});
  for (int64_t& size : p.sizes) size = any({0, 1, 1, 2, 2, 32, LibraryArguments::kLargestSize});
  p.scalars[0] = random() % 2 == 0 ? NAN : -1e300;
  p.options = random() % 128;
  Instruction instruction = Instruction::Of(Kind::kVector, kLibraryOp);
  instruction.operands[0].memory = instruction.operands[1].memory = Memory::UB;
  EXPECT_EQ(Pack(arguments, instruction), std::nullopt);
  return instruction;
}

TEST(Library, WritesOnlyWhatItsFootprintSays) {
  std::mt19937 random(1);
  std::vector<std::byte> before(kUbBytes);
  for (std::byte& byte : before) byte = static_cast<std::byte>(random());
  for (Library function = {}; library::FindFunction(function) != nullptr;
       function = static_cast<Library>(static_cast<int>(function) + 1)) {
    for (int runs = 0, tries = 0; runs < 20; ++tries) {
      ASSERT_LT(tries, 50000) << library::FindFunction(function)->name;
      const Instruction call = RandomCall(function, random);
      Extents extents;
      std::string why;
      if (!InspectOperation(call, extents, why) || extents[0].end == 0 ||
          std::max(extents[0].end, extents[1].end) > kUbBytes)
        continue;
      ++runs;
      std::vector<std::byte> ub = before;
      const Buffers buffers = {ub, ub};
      Registers registers;
      ExecuteOperation(call, buffers, registers);
      std::vector<Range> written;
      TraceOperation(call, 0, buffers, written);
      for (const auto [begin, end] : written)
        std::copy(before.begin() + begin, before.begin() + end, ub.begin() + begin);
      ASSERT_TRUE(ub == before) << library::FindFunction(function)->name;
    }
  }
}

}  // namespace
}  // namespace vnpu::compute
