// Any text is parsed and played, or else refused with its line and a printable cause.
#include <string_view>

#include "client/script/interpreter.h"
#include "client/script/parser.h"
#include "common/base/text.h"
#include "tests/fuzz/fuzz.h"

namespace vnpu::fuzz {
namespace {

constexpr int kMostInstructions = 200;

// Takes some instructions, and then says that the launch is over.
class Sink : public Issuer {
 public:
  const Role& role() const override { return role_; }
  void Post(const Instruction& /*instruction*/, const Where& where) override {
    Require(where.line > 0, "every instruction has a line");
    if (++instructions_ > kMostInstructions) throw Aborted("enough");
  }
  void Call(const Instruction& instruction, Wait /*wait*/, const Where& where) override {
    Post(instruction, where);
  }
  uint64_t Evaluate(const Instruction& instruction, const Where& where) override {
    Post(instruction, where);
    return 0;
  }
  void Fault(FindingKind /*kind*/, std::string_view message, const Where& /*where*/) override {
    throw Aborted(std::string(message));
  }
  void Warn(const Warning& /*warning*/, const Where& /*where*/) override {}
  void Finish() override {}

 private:
  Role role_;
  int instructions_ = 0;
};

// A loop that can go round without issuing anything may rightly take for ever.
bool IssuesInEveryRound(const script::Section& section) {
  const auto& statements = section.statements;
  for (size_t i = 0; i < statements.size(); ++i) {
    if (!std::holds_alternative<script::EnterLoop>(statements[i].action)) continue;
    if (!std::holds_alternative<script::Command>(statements.at(i + 1).action)) return false;
  }
  return true;
}

void Play(const script::Script& script) {
  for (const auto& step : script.steps) {
    const auto* launch = std::get_if<script::LaunchStep>(&step);
    if (launch == nullptr) continue;
    for (const script::Section& section : launch->sections) {
      Sink sink;
      if (IssuesInEveryRound(section)) {
        script::PlaySection(script, section, launch->blocks, script.tensors, sink);
      }
    }
  }
}

}  // namespace
}  // namespace vnpu::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using vnpu::fuzz::Require;
  try {
    vnpu::fuzz::Play(vnpu::script::ParseScript({reinterpret_cast<const char*>(data), size}, "f"));
  } catch (const vnpu::script::ScriptError& error) {
    const std::string_view message = error.what();
    Require(message.starts_with("f:") && message[2] > '0' && message[2] <= '9',
            "a refusal starts with FILE:LINE");
    Require(vnpu::PrintableLines(message) == message, "a refusal is printable");
  } catch (const vnpu::Aborted&) {  // NOLINT(bugprone-empty-catch)
    // The sink has had enough.
  }
  return 0;
}
