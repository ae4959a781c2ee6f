#pragma once

#include <functional>

#include "client/lib/kept_threads.h"
#include "vnpu/device.h"

namespace vnpu {

// Launch::Run, on threads that outlast the launch.
Report RunOn(KeptThreads& threads, const Launch& launch, const std::function<void(Core&)>& body);

}  // namespace vnpu
