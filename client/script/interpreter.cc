#include "client/script/interpreter.h"

#include <fmt/core.h>

namespace vnpu::script {
namespace {

class Interpreter {
 public:
  Interpreter(const Script& script, const std::vector<Tensor>& tensors, Issuer& issuer)
      : script_(script), tensors_(tensors), issuer_(issuer) {}

  void Play(const Section& section, int blocks) {
    frame_.variables.resize(section.variables);
    frame_.variables[kBlockVariable] = issuer_.role().core;
    frame_.variables[kBlocksVariable] = blocks;
    while (next_ < section.statements.size()) {
      const Statement& statement = section.statements[next_++];
      line_ = &statement.line;
      std::visit([this](const auto& action) { Perform(action); }, statement.action);
    }
  }

 private:
  // Gives the errors of `compute`, but not those of the issuer, the current line.
  template <typename Compute>
  auto AtLine(const Compute& compute) {
    try {
      return compute();
    } catch (const InvalidArgument& error) {
      throw ScriptError(script_.file, line_->number,
                        fmt::format("{} (block {})", error.what(), issuer_.role().core));
    }
  }

  int64_t Evaluate(const Expression& expression) {
    return AtLine([&] { return expression.Evaluate(frame_); });
  }

  void Perform(const EnterLoop& loop) {
    const int64_t from = frame_.variables[loop.variable] = Evaluate(loop.from);
    const int64_t to = frame_.variables[loop.variable + 1] = Evaluate(loop.to);
    if (from >= to) next_ = loop.target;
  }

  void Perform(const RepeatLoop& loop) {
    if (++frame_.variables[loop.variable] < frame_.variables[loop.variable + 1]) {
      next_ = loop.target;
    }
  }

  void Perform(const JumpUnless& jump) {
    if (Evaluate(jump.condition) == 0) next_ = jump.target;
  }

  void Perform(const Command& command) {
    const Where where(script_.file.c_str(), line_->number, line_->text);
    const bool in_parts = command.kind == Kind::kAccess && !command.operands.empty();
    const size_t parts = in_parts ? command.operands.size() : 1;
    for (size_t part = 0; part < parts; ++part) {
      const Instruction instruction =
          AtLine([&] { return Assemble(command, tensors_, frame_, part); });
      for (size_t i = 0; i < command.operands.size() / parts; ++i) {
        CheckStart(instruction.operands[i], command.operands[part + i].buffer, where);
      }
      issuer_.Post(instruction, where);
    }
  }

  // An operand tells the server where its local buffer ends, but not where it starts.
  void CheckStart(const Operand& operand, uint32_t buffer, const Where& where) {
    const int64_t start = tensors_[buffer].offset;
    if (operand.offset >= start || operand.memory == Memory::GM) return;
    issuer_.Fault(
        FindingKind::kOutOfBounds,
        fmt::format("an operand starts at element {} of {}, before the buffer's start",
                    (operand.offset - start) / SizeOf(operand.type), script_.buffers[buffer].name),
        where);
  }

  const Script& script_;
  const std::vector<Tensor>& tensors_;
  Issuer& issuer_;
  Frame frame_;
  size_t next_ = 0;
  const Line* line_ = nullptr;
};

}  // namespace

void PlaySection(const Script& script, const Section& section, int blocks,
                 const std::vector<Tensor>& tensors, Issuer& issuer) {
  Interpreter(script, tensors, issuer).Play(section, blocks);
}

}  // namespace vnpu::script
