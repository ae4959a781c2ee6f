// What lets a server tell this process's job from others of the same program.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "vnpu/options.h"
#include "vnpu/v1/npu.pb.h"

namespace vnpu {

// Fills in the command line, and whether other jobs may have the same device name.
void DescribeJob(const RunOptions& options, v1::JoinRunRequest& request);

// For Step.digest. 0 if there is nothing to compare.
uint64_t DigestOfData(const RunOptions& options, std::span<const std::byte> data);

}  // namespace vnpu
