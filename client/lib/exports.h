// The files that rank 0 writes about a run: its recording, its page and its trace.
#pragma once

#include "client/lib/transport.h"
#include "vnpu/options.h"

namespace vnpu {

bool WantsExports(const RunOptions& options);
// Throws InvalidArgument if one of the files could not be written. It changes none of them.
void CheckExports(const RunOptions& options);
// Writes as many as it can, and then throws the first failure.
void WriteExports(Transport& transport, const RunOptions& options);

}  // namespace vnpu
