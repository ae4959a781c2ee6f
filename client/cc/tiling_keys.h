// The tiling keys for which a source has to be compiled, one by one.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string_view>

#include "client/cc/outline.h"

namespace vnpu::cc {

// What TILING_KEY_VAR stands for unless the command line defines it: a variable, which counts as
// 0 in `#if`.
constexpr std::string_view kTilingKey = "vnpu_tiling_key";

// None unless the preprocessor tests the key. Then they are the numbers that the key is compared
// with, there and in TILING_KEY_IS, and those of TILING_KEY_LIST. Reads the user's files.
std::set<uint64_t> TilingKeysToCompile(const Outline& outline);

// Nothing unless `text` starts with a number.
std::optional<uint64_t> KeyNumberIn(std::string_view text);

}  // namespace vnpu::cc
