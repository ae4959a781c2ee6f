#include "client/script/expression.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <limits>
#include <optional>

#include "client/script/words.h"
#include "vnpu/error.h"

namespace vnpu::script {

enum class Expression::Op : uint8_t {
  kConstant,
  kVariable,
  // If the top of the stack settles the result, these jump to `argument`; otherwise they drop it.
  kAnd,
  kOr,
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kRemainder,
  kEqual,
  kNotEqual,
  kLess,
  kLessOrEqual,
  kGreater,
  kGreaterOrEqual,
};

class Expression::Compiler {
 public:
  Compiler(std::string_view text, const Context& context)
      : whole_(text), rest_(text), context_(context) {}

  std::vector<Step> Compile() {
    Binary(0);
    if (!rest_.empty()) Refuse("an operator");
    return std::move(code_);
  }

 private:
  using enum Op;

  struct Operator {
    std::string_view spelling;
    Op op;
    int precedence;
  };

  static constexpr Operator kOperators[] = {{"||", kOr, 0},
                                            {"&&", kAnd, 1},
                                            {"==", kEqual, 2},
                                            {"!=", kNotEqual, 2},
                                            {"<=", kLessOrEqual, 3},
                                            {"<", kLess, 3},
                                            {">=", kGreaterOrEqual, 3},
                                            {">", kGreater, 3},
                                            {"+", kAdd, 4},
                                            {"-", kSubtract, 4},
                                            {"*", kMultiply, 5},
                                            {"/", kDivide, 5},
                                            {"%", kRemainder, 5}};

  [[noreturn]] void Refuse(std::string_view wanted) const {
    if (whole_.empty()) throw InvalidArgument("a number is missing");
    throw InvalidArgument(fmt::format("cannot read {}: expected {} {}", Quoted(whole_), wanted,
                                      rest_.empty() ? "at its end" : "before " + Quoted(rest_)));
  }

  bool Take(std::string_view spelling) {
    if (!rest_.starts_with(spelling)) return false;
    rest_ = Trim(rest_.substr(spelling.size()));
    return true;
  }

  void Emit(Op op, int64_t argument = 0) { code_.push_back({op, argument}); }

  // Replaces the top of the stack with `top op constant`.
  void EmitWith(Op op, int64_t constant) {
    Emit(kConstant, constant);
    Emit(op);
  }

  void Binary(int least_precedence) {
    Unary();
    while (true) {
      const Operator* next = std::ranges::find_if(
          kOperators, [&](const Operator& each) { return rest_.starts_with(each.spelling); });
      if (next == std::end(kOperators) || next->precedence < least_precedence) return;
      Take(next->spelling);
      if (next->op == kAnd || next->op == kOr) {
        const size_t jump = code_.size();
        Emit(next->op);
        Binary(next->precedence + 1);
        code_[jump].argument = static_cast<int64_t>(code_.size());
        EmitWith(kNotEqual, 0);
      } else {
        Binary(next->precedence + 1);
        Emit(next->op);
      }
    }
  }

  void Unary() {
    if (depth_++ > context_.max_nesting) {
      throw InvalidArgument(
          fmt::format("an expression nests deeper than {} (--max-nesting)", context_.max_nesting));
    }
    if (Take("-")) {
      Unary();
      EmitWith(kMultiply, -1);
    } else if (Take("!")) {
      Unary();
      EmitWith(kEqual, 0);
    } else if (Take("+")) {
      Unary();
    } else if (Take("(")) {
      Binary(0);
      if (!Take(")")) Refuse("')'");
    } else {
      Atom();
    }
    --depth_;
  }

  void Atom() {
    const std::string_view word = TakeName(rest_);
    if (word.empty()) Refuse("a number or a variable");
    if (std::isdigit(word[0]) && rest_.starts_with('.')) {
      throw InvalidArgument(fmt::format("cannot read {}: expected integers", Quoted(whole_)));
    }
    rest_ = Trim(rest_);
    std::string_view id = word;
    if (std::isdigit(word[0])) {
      Emit(kConstant, Literal(word));
    } else if (TakePrefix(id, "EVENT_ID") && !id.empty() && std::isdigit(id[0])) {
      Emit(kConstant, Literal(id));
    } else {
      Emit(kVariable, Variable(word));
    }
  }

  static int64_t Literal(std::string_view word) {
    std::string_view digits = word;
    const int base = TakePrefix(digits, "0x") ? 16 : 10;
    int64_t value = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
    if (error == std::errc() && end == digits.end()) return value;
    throw InvalidArgument(fmt::format("{} is not a 64-bit integer", Quoted(word)));
  }

  int64_t Variable(std::string_view word) const {
    const auto names = context_.variables;
    auto found = std::ranges::find(names, word);
    if (found == names.end()) {
      found = std::ranges::find_if(names, [word](const std::string& name) {
        return (name == "block" || name == "blocks") && EqualIgnoringCase(name, word);
      });
    }
    if (found != names.end()) return found - names.begin();
    std::vector<std::string_view> known(names.begin(), names.end());
    std::erase(known, "");
    RefuseUnknown("variable", word, known);
  }

  std::string_view whole_;
  std::string_view rest_;
  const Context& context_;
  std::vector<Step> code_;
  int depth_ = 0;
};

Expression Expression::Parse(std::string_view text, const Context& context) {
  Expression expression;
  expression.code_ = Compiler(Trim(text), context).Compile();
  const auto reads_variable = [](const Step& step) { return step.op == Op::kVariable; };
  if (std::ranges::any_of(expression.code_, reads_variable)) return expression;
  Frame frame;
  return Expression(expression.Run(frame));
}

inline int64_t Expression::Apply(Op op, int64_t a, int64_t b) {
  int64_t result = 0;
  switch (op) {
    case Op::kAdd:
      if (!__builtin_add_overflow(a, b, &result)) return result;
      break;
    case Op::kSubtract:
      if (!__builtin_sub_overflow(a, b, &result)) return result;
      break;
    case Op::kMultiply:
      if (!__builtin_mul_overflow(a, b, &result)) return result;
      break;
    case Op::kDivide:
      if (b == 0) throw InvalidArgument("division by zero");
      if (b != -1 || a != std::numeric_limits<int64_t>::min()) return a / b;
      break;
    case Op::kRemainder:
      if (b == 0) throw InvalidArgument("division by zero");
      return b == -1 ? 0 : a % b;
    case Op::kEqual:
      return a == b;
    case Op::kNotEqual:
      return a != b;
    case Op::kLess:
      return a < b;
    case Op::kLessOrEqual:
      return a <= b;
    case Op::kGreater:
      return a > b;
    default:
      return a >= b;
  }
  throw InvalidArgument("the result overflows 64 bits");
}

int64_t Expression::Run(Frame& frame) const {
  if (frame.stack.size() < code_.size()) frame.stack.resize(code_.size());
  int64_t* below = frame.stack.data();  // Past the values under `top`.
  int64_t top = 0;
  for (size_t next = 0; next < code_.size();) {
    const auto [op, argument] = code_[next++];
    if (op == Op::kConstant || op == Op::kVariable) {
      *below++ = top;
      top = op == Op::kConstant ? argument : frame.variables[argument];
    } else if (op != Op::kAnd && op != Op::kOr) {
      top = Apply(op, *--below, top);
    } else if ((top != 0) == (op == Op::kOr)) {
      next = argument;
    } else {
      top = *--below;
    }
  }
  return top;
}

}  // namespace vnpu::script
