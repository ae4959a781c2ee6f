#include "vnpu/ascendc/cube/fixpipe.h"

#include <fmt/core.h>

#include <string_view>

#include "client/ascendc/kernel/events.h"
#include "client/ascendc/kernel/kernel_core.h"
#include "client/ascendc/kernel/post_arguments.h"
#include "common/isa/cube_arguments.h"
#include "common/isa/names.h"

namespace vnpu::ascendc {
namespace {

using enum DataType;

struct FixpipeRegisters {
  uint16_t matrices = 0;
  uint16_t source_matrix_stride = 0;
  uint16_t destination_matrix_stride = 0;
  uint64_t scale = 0;
  Operand scales = {.memory = Memory::FB, .type = kUint64};
};

FixpipeRegisters& CurrentFixpipeRegisters() {
  return KernelCore::Current().State<FixpipeRegisters>();
}

struct Conversion {
  QuantMode_t mode;
  std::string_view name;
  DataType from;
  EnumSet<DataType> to;
  bool by_column = false;
};

constexpr Conversion kConversions[] = {
    {NoQuant, "NoQuant", kFloat, {kFloat}},
    {NoQuant, "NoQuant", kInt32, {kInt32}},
    {F322F16, "F322F16", kFloat, {kHalf}},
    {F322BF16, "F322BF16", kFloat, {kBfloat16}},
    {DEQF16, "DEQF16", kInt32, {kHalf}},
    {VDEQF16, "VDEQF16", kInt32, {kHalf}, true},
    {QF322B8_PRE, "QF322B8_PRE", kFloat, {kInt8, kUint8}},
    {VQF322B8_PRE, "VQF322B8_PRE", kFloat, {kInt8, kUint8}, true},
    {REQ8, "REQ8", kInt32, {kInt8, kUint8}},
    {VREQ8, "VREQ8", kInt32, {kInt8, kUint8}, true},
};

// The device does not derive the mode from the types, so a mismatch would give garbage there.
const Conversion& FindConversion(QuantMode_t mode, DataType to, DataType from, Line line) {
  std::string fitting;
  for (const Conversion& conversion : kConversions) {
    if (conversion.from != from || !conversion.to.Has(to)) continue;
    if (conversion.mode == mode) return conversion;
    fitting.append(fitting.empty() ? "" : " or ").append(conversion.name);
  }
  fitting = fitting.empty()
                ? fmt::format("Fixpipe: nothing converts {} to {}", Name(from), Name(to))
                : fmt::format("Fixpipe: from {} to {}, quantPre must be {}", Name(from), Name(to),
                              fitting);
  Fault(FindingKind::kBadArgument, std::move(fitting), line);
}

}  // namespace

void PostFixpipe(const Operand& to, const Operand& from, const Operand& scales,
                 const AscendC::FixpipeParamsV220& how, AscendC::CO2Layout layout, Line line) {
  if (layout == AscendC::CO2Layout::COLUMN_MAJOR) NotImplemented("CO2Layout::COLUMN_MAJOR", line);
  if (to.memory == Memory::UB) NotImplemented("Fixpipe into UB", line);
  Operand by_column;
  if (FindConversion(how.quantPre, to.type, from.type, line).by_column) {
    by_column = scales.memory != Memory::kNone ? scales : CurrentFixpipeRegisters().scales;
  }
  const bool to_gm = to.memory == Memory::GM;
  const bool nz = layout == AscendC::CO2Layout::NZ || !to_gm;
  const FixpipeArguments move{
      .m = how.mSize,
      .n = how.nSize,
      .source_stride = how.srcStride,
      .destination_stride = how.dstStride,
      .nz = nz,
      .relu = how.reluEn,
      .channel_split = how.isChannelSplit && nz && to_gm && to.type == kFloat,
      .unit_flag = static_cast<UnitFlag>(how.unitFlag),
      .atomic = to_gm ? KernelCore::Current().registers.atomic : Atomic::kNone};
  for (int64_t i = 0; i < (nz ? 1 : how.ndNum); ++i) {
    PostWith(CubeOp::kFixpipe,
             {Advanced(to, i * how.dstNdStride * SizeOf(to.type)),
              Advanced(from, i * how.srcNdStride * kResultFractalBytes), by_column},
             move, line, how.deqScalar);
  }
}

void PostFixpipe(const Operand& to, const Operand& from, const AscendC::DataCopyCO12DstParams& how,
                 Line line) {
  if (how.reluPre > 1 || how.clipReluPre != 0 || how.eltWiseOp != 0) {
    NotImplemented("DataCopy from L0C with anything but the plain ReLU", line);
  }
  const FixpipeRegisters& registers = CurrentFixpipeRegisters();
  if (how.nz2ndEn && to.memory == Memory::GM && registers.matrices == 0) {
    Fault(FindingKind::kBadArgument,
          "DataCopy: nz2ndEn needs a SetFixpipeNz2ndFlag first, with at least one matrix", line);
  }
  AscendC::FixpipeParamsV220 params(how.nSize, how.mSize, how.srcStride, how.dstStride,
                                    how.reluPre != 0, how.quantPre, registers.scale,
                                    registers.matrices, registers.source_matrix_stride,
                                    registers.destination_matrix_stride, how.unitFlag);
  params.isChannelSplit = how.channelSplit;
  PostFixpipe(to, from, {}, params,
              how.nz2ndEn ? AscendC::CO2Layout::ROW_MAJOR : AscendC::CO2Layout::NZ, line);
}

void SetFixpipeScales(const Operand& scales, bool clear_unit_flags, Line line) {
  if (scales.memory == Memory::FB) {
    CurrentFixpipeRegisters().scales = scales;
    CurrentFixpipeRegisters().scales.type = kUint64;
    // The manual's own examples put no barrier between loading the scales and using them.
    if (KernelCore::Current().Has(Pipe::FIX)) PostBarrier(Pipe::FIX, line.ByLibrary());
  }
  if (clear_unit_flags) PostWith(CubeOp::kClearUnitFlags, {}, NoArguments(), line);
}

}  // namespace vnpu::ascendc

namespace AscendC {

void SetFixpipeNz2ndFlag(uint16_t matrices, uint16_t source_stride, uint16_t destination_stride) {
  auto& registers = vnpu::ascendc::CurrentFixpipeRegisters();
  registers.matrices = matrices;
  registers.source_matrix_stride = source_stride;
  registers.destination_matrix_stride = destination_stride;
}

void SetFixpipePreQuantFlag(uint64_t scale) {
  vnpu::ascendc::CurrentFixpipeRegisters().scale = scale;
}

}  // namespace AscendC
