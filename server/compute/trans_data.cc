// TransDataTo5HD: element i of each of 16 source blocks goes into row i of the destination. A row
// is half a block for 8-bit types, a block for 16 bits, and two blocks for 32.
#include <cstring>

#include "common/isa/vector_arguments.h"
#include "server/compute/family.h"

namespace vnpu::compute {
namespace {

constexpr int kBlocks = TransDataArguments::kBlocks;

// The bytes of one of the 16 blocks, in all repeats.
Footprint BlockAt(int64_t place, int64_t repeats, int64_t stride, int size, bool high_half) {
  const int64_t bytes = size == 1 ? kBlockBytes / 2 : kBlockBytes;
  return {.bytes = bytes,
          .inner = {repeats, stride * kBlockBytes},
          .start = place * kBlockBytes + (high_half ? kBlockBytes - bytes : 0)};
}

bool PrepareTransData(Plan& plan) {
  const auto how = plan.arguments<TransDataArguments>();
  const int size = SizeOf(plan.TypeOf(0));
  for (int i = 0; i < kBlocks; ++i) {
    plan.Write(0, BlockAt(how.destinations[i], how.repeats, how.destination_stride, size,
                          how.destination_high_half));
    plan.Read(1,
              BlockAt(how.sources[i], how.repeats, how.source_stride, size, how.source_high_half));
  }
  return plan.CheckSameType(1, 0);
}

uint64_t ExecuteTransData(const Run& run) {
  const int size = SizeOf(run.plan.TypeOf(0));
  const Footprints& to = run.plan.uses[0].footprints;
  const Footprints& from = run.plan.uses[1].footprints;
  const int64_t bytes = to[0].bytes;
  for (int64_t repeat = 0; repeat < to[0].inner.count; ++repeat) {
    std::byte rows[kBlocks * kBlockBytes];
    for (int block = 0; block < kBlocks; ++block) {
      const std::byte* source =
          run.AddressOf(1) + from[block].start + repeat * from[block].inner.stride;
      for (int i = 0; i < bytes / size; ++i) {
        std::memcpy(&rows[(i * kBlocks + block) * size], source + i * size, size);
      }
    }
    for (int block = 0; block < kBlocks; ++block) {
      std::memcpy(run.AddressOf(0) + to[block].start + repeat * to[block].inner.stride,
                  &rows[block * bytes], bytes);
    }
  }
  return 0;
}

}  // namespace

extern const Family kBlockTransposition = {PrepareTransData, ExecuteTransData};

}  // namespace vnpu::compute
