#include "vnpu/ascendc/vector_trans_data.h"

#include <fmt/core.h>

#include <algorithm>

#include "client/ascendc/kernel/buffers.h"
#include "client/ascendc/kernel/call_check.h"
#include "client/ascendc/kernel/kernel_core.h"
#include "client/ascendc/kernel/post_arguments.h"
#include "common/isa/vector_arguments.h"

namespace vnpu::ascendc {
namespace {

constexpr int kBlocks = TransDataArguments::kBlocks;

// Returns the operand that starts at the lowest address, and fills in `places` from there.
Operand OperandOfList(const uint64_t* addresses, DataType type, int64_t (&places)[kBlocks],
                      Line line) {
  const uint64_t lowest = *std::min_element(addresses, addresses + kBlocks);
  for (int i = 0; i < kBlocks; ++i) {
    if (addresses[i] % kBlockBytes != 0) {
      Fault(
          FindingKind::kMisaligned,
          fmt::format("TransDataTo5HD: a block starts at byte {} of ub, which is no multiple of {}",
                      addresses[i], kBlockBytes),
          line);
    }
    places[i] = static_cast<int64_t>((addresses[i] - lowest) / kBlockBytes);
  }
  return {.offset = static_cast<int64_t>(lowest), .memory = Memory::UB, .type = type};
}

}  // namespace

void PostTransData(const uint64_t* to, const uint64_t* from, DataType type,
                   const AscendC::TransDataTo5HDParams& how, Line line) {
  if (KernelCore::Current().is_cube()) return;
  const CallCheck check("TransDataTo5HD", line);
  TransDataArguments arguments{
      .repeats = check.Fit("repeatTimes", how.repeatTimes, UINT8_MAX),
      .destination_stride = check.Fit("dstRepStride", how.dstRepStride, UINT16_MAX),
      .source_stride = check.Fit("srcRepStride", how.srcRepStride, UINT16_MAX),
      .destination_high_half = how.dstHighHalf,
      .source_high_half = how.srcHighHalf};
  Operand destination = OperandOfList(to, type, arguments.destinations, line);
  Operand source = OperandOfList(from, type, arguments.sources, line);
  // The hardware adds the strides even to a repeat that is the only one.
  if (arguments.repeats == 1) {
    destination.offset += arguments.destination_stride * kBlockBytes;
    source.offset += arguments.source_stride * kBlockBytes;
  }
  PostWith(VectorOp::kTransDataTo5HD, {destination, source}, arguments, line);
}

}  // namespace vnpu::ascendc
