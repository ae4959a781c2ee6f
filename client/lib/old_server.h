// Working with a server of a lower instruction level than ours. What it lacks is refused here, with
// FailedPrecondition, because that server would blame the kernel or the command line for it.
#pragma once

#include <memory>
#include <string_view>

#include "client/lib/issuer.h"
#include "vnpu/options.h"

namespace vnpu {

// `need` continues "the server is too old for ...".
[[noreturn]] void ThrowServerTooOld(std::string_view need, int server_level, int needed_level);
// Whether `message` came from ThrowServerTooOld, perhaps on another rank.
bool SaysServerIsTooOld(std::string_view message);

// Returns `issuer` itself if the server is current, so that the usual case pays nothing.
std::unique_ptr<Issuer> LimitToLevel(std::unique_ptr<Issuer> issuer, int server_level);
// Refuses checks that the server lacks, and drops allowances for findings that it never makes.
LaunchOptions LimitToLevel(LaunchOptions options, int server_level);

}  // namespace vnpu
