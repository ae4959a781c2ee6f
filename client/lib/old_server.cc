#include "client/lib/old_server.h"

#include <fmt/core.h>

#include "common/base/text.h"
#include "common/isa/level.h"
#include "common/isa/names.h"
#include "vnpu/error.h"

namespace vnpu {
namespace {

constexpr std::string_view kTooOld = "the server is too old";
constexpr FindingKind kLastKindOfFirstLevel = FindingKind::kLimitReached;

class LevelGuard final : public Issuer {
 public:
  LevelGuard(std::unique_ptr<Issuer> issuer, int level)
      : issuer_(std::move(issuer)), level_(level) {}

  const Role& role() const override { return issuer_->role(); }
  void Post(const Instruction& instruction, const Where& where) override {
    Check(instruction, where);
    issuer_->Post(instruction, where);
  }
  void Call(const Instruction& instruction, Wait wait, const Where& where) override {
    Check(instruction, where);
    issuer_->Call(instruction, wait, where);
  }
  uint64_t Evaluate(const Instruction& instruction, const Where& where) override {
    Check(instruction, where);
    return issuer_->Evaluate(instruction, where);
  }
  // The kernel is at fault whatever the server, so the finding only gets an older name.
  void Fault(FindingKind kind, std::string_view message, const Where& where) override {
    const bool is_known = level_ > kFirstInstructionLevel || kind <= kLastKindOfFirstLevel;
    issuer_->Fault(is_known ? kind : FindingKind::kIllegalInstruction, message, where);
  }
  // The first level would stop the launch.
  void Warn(const Warning& warning, const Where& where) override {
    if (level_ > kFirstInstructionLevel) issuer_->Warn(warning, where);
  }
  void Finish() override { issuer_->Finish(); }

 private:
  void Check(const Instruction& instruction, const Where& where) const {
    const int needed = LevelOf(instruction);
    if (needed <= level_) return;
    const std::string_view file = where.file != nullptr ? where.file : "";
    ThrowServerTooOld(fmt::format("the instruction at {}:{}", Printable(file), where.line), level_,
                      needed);
  }

  const std::unique_ptr<Issuer> issuer_;
  const int level_;
};

}  // namespace

void ThrowServerTooOld(std::string_view need, int server_level, int needed_level) {
  throw FailedPrecondition(
      fmt::format("{} for {}: it has instruction level {}, and that needs {}; upgrade the server",
                  kTooOld, need, server_level, needed_level));
}

bool SaysServerIsTooOld(std::string_view message) { return message.starts_with(kTooOld); }

std::unique_ptr<Issuer> LimitToLevel(std::unique_ptr<Issuer> issuer, int server_level) {
  if (server_level >= kInstructionLevel) return issuer;
  return std::make_unique<LevelGuard>(std::move(issuer), server_level);
}

LaunchOptions LimitToLevel(LaunchOptions options, int server_level) {
  if (server_level > kFirstInstructionLevel) return options;
  for (const std::string& check : options.checks) {
    if (EqualIgnoringCase(check, "uninit") || EqualIgnoringCase(check, "redundant")) continue;
    ThrowServerTooOld(fmt::format("the check '{}'", Printable(check, 80)), server_level,
                      kFirstInstructionLevel + 1);
  }
  std::erase_if(options.allow, [](const std::string& rule) {
    return Parse<FindingKind>(rule.substr(0, rule.find('@'))) > kLastKindOfFirstLevel;
  });
  return options;
}

}  // namespace vnpu
