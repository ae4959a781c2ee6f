// Pins every number that is sent or recorded. A released line of tests/unit/wire_numbers.txt never
// changes; a new number gets a new line, which the failure prints.
#include <fmt/core.h>
#include <google/protobuf/descriptor.h>
#include <gtest/gtest.h>

#include <cstddef>
#include <fstream>
#include <set>
#include <string>

#include "common/isa/library/arguments.h"
#include "common/isa/names.h"
#include "common/isa/table.h"
#include "vnpu/cube.h"
#include "vnpu/v1/npu.pb.h"
#include "vnpu/v1/recording.pb.h"

namespace vnpu {
namespace {

namespace pb = google::protobuf;
using Lines = std::set<std::string>;

#define PIN(value) fmt::format("{} = {}", #value, static_cast<int>(value))

void AddPackedForm(Lines& lines) {
  lines.insert({PIN(Kind::kFlag), PIN(Kind::kBarrier), PIN(Kind::kSlot), PIN(Kind::kCounter),
                PIN(Kind::kMutex), PIN(Kind::kCopy), PIN(Kind::kVector), PIN(Kind::kScalar),
                PIN(Kind::kCacheFlush), PIN(Kind::kAccess), PIN(Kind::kFault), PIN(Kind::kCube)});
  lines.insert({PIN(SyncOp::kSet),
                PIN(SyncOp::kWait),
                PIN(AccessOp::kRead),
                PIN(AccessOp::kWrite),
                PIN(BarrierOp::kPipe),
                PIN(BarrierOp::kScalarFence),
                PIN(SlotOp::kIBSet),
                PIN(SlotOp::kIBWait),
                PIN(SlotOp::kSyncAll),
                PIN(SlotOp::kStore),
                PIN(SlotOp::kAdd),
                PIN(SlotOp::kAwaitEqual),
                PIN(SlotOp::kAwaitAtLeast),
                PIN(CounterOp::kSet),
                PIN(CounterOp::kWait),
                PIN(CounterOp::kSyncAll),
                PIN(kAnyMode),
                PIN(kMix),
                PIN(kUncached),
                PIN(kContinues),
                PIN(kMasked)});
  lines.insert({PIN(Atomic::kNone), PIN(Atomic::kAdd), PIN(Atomic::kMax), PIN(Atomic::kMin),
                PIN(Padding::kNone), PIN(Padding::kScalar), PIN(Padding::kFirstElement),
                PIN(CoreKind::kDefault), PIN(CoreKind::kAiv), PIN(CoreKind::kAic),
                PIN(UnitFlag::kOff), PIN(UnitFlag::kWait), PIN(UnitFlag::kWaitAndFlip),
                PIN(Hf32::kOff), PIN(Hf32::kTiesToEven), PIN(Hf32::kTiesToZero)});
  lines.insert({PIN(Rounding::kNone),
                PIN(Rounding::kRint),
                PIN(Rounding::kFloor),
                PIN(Rounding::kCeil),
                PIN(Rounding::kRound),
                PIN(Rounding::kTrunc),
                PIN(Rounding::kOdd),
                PIN(ResultOrder::kValueIndex),
                PIN(ResultOrder::kIndexValue),
                PIN(ResultOrder::kOnlyValue),
                PIN(ResultOrder::kOnlyIndex),
                PIN(Comparison::kLT),
                PIN(Comparison::kGT),
                PIN(Comparison::kEQ),
                PIN(Comparison::kLE),
                PIN(Comparison::kGE),
                PIN(Comparison::kNE),
                PIN(Selection::kSameBits),
                PIN(Selection::kScalar),
                PIN(Selection::kTensor),
                PIN(Selection::kRegisterScalar),
                PIN(VectorRegister::kCompareLow),
                PIN(VectorRegister::kCompareHigh),
                PIN(VectorRegister::kSum),
                PIN(VectorRegister::kExtreme),
                PIN(VectorRegister::kExtremeIndex),
                PIN(VectorRegister::kMerged)});
  lines.insert({PIN(offsetof(Instruction, kind)),       PIN(offsetof(Instruction, op)),
                PIN(offsetof(Instruction, pipe)),       PIN(offsetof(Instruction, event)),
                PIN(offsetof(Instruction, mode)),       PIN(offsetof(Instruction, flags)),
                PIN(offsetof(Instruction, pad_before)), PIN(offsetof(Instruction, pad_after)),
                PIN(offsetof(Instruction, site)),       PIN(offsetof(Instruction, id)),
                PIN(offsetof(Instruction, count)),      PIN(offsetof(Instruction, repeat)),
                PIN(offsetof(Instruction, index)),      PIN(offsetof(Instruction, scalar)),
                PIN(offsetof(Instruction, mask)),       PIN(offsetof(Instruction, operands)),
                PIN(offsetof(Operand, offset)),         PIN(offsetof(Operand, limit)),
                PIN(offsetof(Operand, stride)),         PIN(offsetof(Operand, allocation)),
                PIN(offsetof(Operand, memory)),         PIN(offsetof(Operand, type)),
                PIN(offsetof(Operand, block_stride)),   PIN(sizeof(Operand))});
}

void AddLibraries(Lines& lines) {
  lines.insert({PIN(kLibraryOp), PIN(LibraryOption::kFirstAxis), PIN(LibraryOption::kFractal),
                PIN(LibraryOption::kPacked), PIN(LibraryOption::kReciprocal),
                PIN(LibraryOption::kInverse), PIN(LibraryOption::kBitMask),
                PIN(LibraryOption::kWideScales)});
#define VNPU_LIBRARY(number, Name, ...) lines.insert(PIN(Library::k##Name));
#include "vnpu/detail/library.def"
}

template <typename T>
void AddNamed(std::string_view family, Lines& lines) {
  for (const auto& [value, name] : Names<T>()) {
    lines.insert(fmt::format("{} {} = {}", family, name, static_cast<int>(value)));
  }
}

// Where an argument lies is found by setting it, so that the packing is pinned too.
void AddArguments(const Row& row, Lines& lines) {
  for (const Field& field : row.fields()) {
    Instruction in;
    SetArgument(in, field, 1);
    const auto* bytes = reinterpret_cast<const uint8_t*>(&in);
    const auto* set =
        std::find_if(bytes, bytes + sizeof in, [](uint8_t byte) { return byte != 0; });
    lines.insert(fmt::format("argument {} {} = {} bits from bit {}", row.name, field.name,
                             field.bits(), 8 * (set - bytes) + std::countr_zero(*set)));
  }
}

void AddEnum(const pb::EnumDescriptor& type, Lines& lines) {
  for (int i = 0; i < type.value_count(); ++i) {
    lines.insert(fmt::format("{} = {}", type.value(i)->full_name(), type.value(i)->number()));
  }
}

void AddMessage(const pb::Descriptor& type, Lines& lines) {
  for (int i = 0; i < type.field_count(); ++i) {
    const pb::FieldDescriptor& field = *type.field(i);
    lines.insert(fmt::format("{} = {} {}{}", field.full_name(), field.number(),
                             field.is_repeated() ? "repeated " : "", field.type_name()));
  }
  for (int i = 0; i < type.nested_type_count(); ++i) AddMessage(*type.nested_type(i), lines);
  for (int i = 0; i < type.enum_type_count(); ++i) AddEnum(*type.enum_type(i), lines);
}

void AddFile(const pb::FileDescriptor& file, Lines& lines) {
  if (file.package() != "vnpu.v1") return;
  for (int i = 0; i < file.message_type_count(); ++i) AddMessage(*file.message_type(i), lines);
  for (int i = 0; i < file.enum_type_count(); ++i) AddEnum(*file.enum_type(i), lines);
  for (int i = 0; i < file.dependency_count(); ++i) AddFile(*file.dependency(i), lines);
}

TEST(WireNumbers, AreThoseThatWerePinned) {
  Lines lines;
  AddPackedForm(lines);
  AddNamed<Pipe>("pipe", lines);
  AddNamed<Event>("event", lines);
  AddNamed<Memory>("memory", lines);
  AddNamed<DataType>("type", lines);
  AddNamed<KernelType>("kernel", lines);
  AddNamed<FindingKind>("finding", lines);
  AddNamed<VectorOp>("vector", lines);
  AddNamed<CubeOp>("cube", lines);
  AddLibraries(lines);
  for (const Row& row : Rows()) AddArguments(row, lines);
  AddFile(*v1::ExecuteRequest::descriptor()->file(), lines);
  AddFile(*v1::Recording::descriptor()->file(), lines);

  std::ifstream pinned(VNPU_SOURCE_DIR "/tests/unit/wire_numbers.txt");
  for (std::string line; std::getline(pinned, line);) {
    EXPECT_EQ(lines.erase(line), 1) << "this no longer holds: " << line;
  }
  for (const std::string& line : lines) ADD_FAILURE() << "not pinned yet: " << line;
}

}  // namespace
}  // namespace vnpu
