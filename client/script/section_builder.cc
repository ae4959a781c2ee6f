#include "client/script/section_builder.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "client/script/command_parser.h"
#include "client/script/words.h"

namespace vnpu::script {

SectionBuilder::SectionBuilder(Section header, int max_nesting)
    : section_(std::move(header)), max_nesting_(max_nesting) {
  section_.variables = variables_.size();
}

std::optional<uint32_t> SectionBuilder::open_block() const {
  return blocks_.empty() ? std::nullopt : std::optional(blocks_.back().line);
}

void SectionBuilder::Add(const Line& line, Command command) { Append({line, std::move(command)}); }

void SectionBuilder::For(const Line& line, std::string_view header) {
  const std::string_view name = TakeName(header);
  header = Trim(header);
  const bool has_in = EqualIgnoringCase(TakeName(header), "in");
  const auto [from, to] = SplitAt(header, ':');
  if (!has_in || !to) throw InvalidArgument("write: for NAME in FROM:TO {");
  CheckName(name, "variable");
  if (ParseNumber(name) || std::ranges::find(variables_, name) != variables_.end()) {
    throw InvalidArgument(fmt::format("{} has a value already; pick another name", Quoted(name)));
  }
  EnterLoop loop{variables_.size(), Expression::Parse(from, context()),
                 Expression::Parse(*to, context())};
  Open({.line = line.number, .loop = Append({line, std::move(loop)})});
  variables_.insert(variables_.end(), {std::string(name), /*its end*/ ""});
  section_.variables = std::max(section_.variables, variables_.size());
}

void SectionBuilder::If(const Line& line, std::string_view condition) {
  Open({.line = line.number,
        .test = Append({line, JumpUnless{Expression::Parse(condition, context())}})});
}

void SectionBuilder::Else(const Line& line, std::string_view rest) {
  const std::optional<size_t> test = test_just_closed_;
  if (!test) throw InvalidArgument("'else' must follow the '}' of an 'if'");
  // In a chain of `else if`, each of these jumps lands on the next.
  const size_t skip_else = Append({line, JumpUnless{Expression(0)}});
  LandHere(test);
  if (rest.empty()) {
    Open({.line = line.number});
  } else if (EqualIgnoringCase(TakeName(rest), "if")) {
    If(line, rest);
  } else {
    throw InvalidArgument("'else' must be followed by '{' or 'if'");
  }
  blocks_.back().skip_else = skip_else;
}

void SectionBuilder::OpenBrace() {
  if (!std::exchange(brace_is_due_, false)) {
    throw InvalidArgument("'{' must follow 'for', 'if' or 'else'");
  }
}

void SectionBuilder::CloseBrace(const Line& line) {
  CheckNoBraceIsDue();
  if (blocks_.empty()) throw InvalidArgument("'}' closes nothing");
  const Block block = blocks_.back();
  blocks_.pop_back();
  if (block.loop) {
    variables_.resize(variables_.size() - 2);
    const size_t end = Append({line, RepeatLoop{variables_.size(), *block.loop + 1}});
    std::get<EnterLoop>(section_.statements[*block.loop].action).target = end + 1;
  }
  LandHere(block.test);
  LandHere(block.skip_else);
  test_just_closed_ = block.test;
}

size_t SectionBuilder::Append(Statement statement) {
  CheckNoBraceIsDue();
  test_just_closed_.reset();
  section_.statements.push_back(std::move(statement));
  return section_.statements.size() - 1;
}

void SectionBuilder::Open(const Block& block) {
  if (std::ssize(blocks_) >= max_nesting_) {
    throw InvalidArgument(fmt::format("blocks nest deeper than {} (--max-nesting)", max_nesting_));
  }
  blocks_.push_back(block);
  brace_is_due_ = true;
}

void SectionBuilder::CheckNoBraceIsDue() const {
  if (!brace_is_due_) return;
  throw InvalidArgument(fmt::format("line {} must end in '{{'", blocks_.back().line));
}

void SectionBuilder::LandHere(std::optional<size_t> jump) {
  if (!jump) return;
  std::get<JumpUnless>(section_.statements[*jump].action).target = section_.statements.size();
}

}  // namespace vnpu::script
