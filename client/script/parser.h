#pragma once

#include <cstdint>
#include <string_view>

#include "client/script/script.h"

namespace vnpu::script {

struct ScriptLimits {
  // Expressions are parsed by recursion, so `nesting` has a limit of its own.
  static constexpr int kMostNesting = 2000;

  int64_t bytes = int64_t{32} << 20;  // --max-script-size
  int nesting = 100;                  // --max-nesting, of blocks and within an expression
};

// Reads no file: `file` only names the script in messages. Throws ScriptError.
Script ParseScript(std::string_view text, std::string_view file, const ScriptLimits& limits = {});

}  // namespace vnpu::script
