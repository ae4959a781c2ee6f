#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace vnpu::script {

// One client's variables, and room to compute in.
struct Frame {
  std::vector<int64_t> variables;
  std::vector<int64_t> stack;
};

// What an expression may refer to.
struct Context {
  std::span<const std::string> variables;  // Their names, in the order of Frame::variables.
  int max_nesting = 0;
};

// An expression on 64-bit integers with C's operators, compiled for a stack machine.
// Parse and Evaluate throw InvalidArgument, also for an overflow or a division by zero.
class Expression {
 public:
  Expression() = default;
  explicit Expression(int64_t constant) : constant_(constant) {}
  static Expression Parse(std::string_view text, const Context& context);

  bool is_constant() const { return code_.empty(); }
  int64_t Evaluate(Frame& frame) const { return is_constant() ? constant_ : Run(frame); }

 private:
  class Compiler;
  enum class Op : uint8_t;
  struct Step {
    Op op;
    int64_t argument;
  };

  static int64_t Apply(Op op, int64_t a, int64_t b);
  int64_t Run(Frame& frame) const;

  int64_t constant_ = 0;
  std::vector<Step> code_;
};

}  // namespace vnpu::script
