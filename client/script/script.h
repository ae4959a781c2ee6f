// A parsed .npu script. docs/script-format.md describes the text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "client/script/command.h"
#include "client/script/expression.h"
#include "vnpu/error.h"
#include "vnpu/number.h"
#include "vnpu/tensor.h"

namespace vnpu::script {

struct Line {
  uint32_t number = 0;
  std::string text;  // Printable.
};

struct Buffer {
  enum class Contents { kZero, kValue, kIota, kUninitialized };

  std::string name;
  uint32_t line = 0;
  Contents contents = Contents::kZero;
  Number value = 0;
};

// A section's control flow is jumps to the statement at `target`, so nothing recurses to play it.
// A loop keeps its counter in `variable`, and its end in the variable after that.
struct EnterLoop {
  size_t variable = 0;
  Expression from;
  Expression to;
  size_t target = 0;  // If the range is empty.
};
struct RepeatLoop {
  size_t variable = 0;
  size_t target = 0;
};
struct JumpUnless {
  Expression condition;
  size_t target = 0;
};

struct Statement {
  Line line;
  std::variant<Command, EnterLoop, RepeatLoop, JumpUnless> action;
};

// The variables that every section starts with.
inline constexpr size_t kBlockVariable = 0;
inline constexpr size_t kBlocksVariable = 1;

// What some clients of a launch issue.
struct Section {
  uint32_t line = 0;
  CoreKind kind = CoreKind::kDefault;
  std::vector<int> cores;  // Empty: all.
  Pipe pipe = Pipe::kNone;
  std::vector<Statement> statements;
  size_t variables = 0;
};

struct LaunchStep {
  uint32_t line = 0;
  int blocks = 1;
  KernelType kernel = KernelType::kAiv;
  std::optional<bool> autosync;
  std::vector<Section> sections;
};

struct ExpectStep {
  Line line;
  View view;  // Constant, and inside a buffer in GM.
  Number value = 0;
};

struct Script {
  std::string file;     // Printable.
  uint64_t digest = 0;  // Of the lines, however they are encoded, indented and ended.
  std::optional<std::string> chip;
  std::optional<int> cores;
  std::vector<Buffer> buffers;
  std::vector<Tensor> tensors;  // For each buffer. Those in GM have no allocation yet.
  std::vector<std::variant<LaunchStep, ExpectStep>> steps;
};

// An error whose message is "FILE:LINE: cause".
class ScriptError : public Error {
 public:
  ScriptError(const std::string& file, uint32_t line, const std::string& cause,
              ErrorCode code = ErrorCode::kInvalidArgument)
      : Error(code, file + ":" + std::to_string(line) + ": " + cause) {}
};

}  // namespace vnpu::script
