#include "client/cc/core_tests.h"

#include <algorithm>
#include <string>

#include "client/cc/process.h"

namespace vnpu::cc {
namespace {

// The macros are gone from the preprocessed text, so the file itself is searched.
bool MentionsCoreMacros(const std::string& file) {
  const std::string text = ReadIfRegular(file);
  for (size_t at = 0; (at = text.find("__DAV_", at)) != std::string::npos; ++at) {
    const std::string_view name = std::string_view(text).substr(at, text.find("__", at + 2) - at);
    if (name.ends_with("_VEC") || name.ends_with("_CUBE")) return true;
  }
  return false;
}

bool IsTemplateArgument(const Tokens& tokens, size_t use, size_t condition) {
  for (size_t i = condition; i < use; ++i) {
    if (tokens[i] == "<" && tokens.SkipWithAngles(i) > use) return true;
  }
  return false;
}

// The kind of core for which the comparison of g_coreType at `index` holds.
std::optional<CoreKind> KindTestedAt(const Tokens& tokens, size_t index) {
  if (!tokens.IsOneOf(index + 1, {"=", "!"}) || tokens[index + 2] != "=") return std::nullopt;
  size_t kind = index + 3;
  while (tokens.IsOneOf(kind, {"::", "AscendC"})) ++kind;
  if (!tokens.IsOneOf(kind, {"AIC", "AIV"})) return std::nullopt;
  return (tokens[kind] == "AIC") == (tokens[index + 1] == "=") ? CoreKind::kAic : CoreKind::kAiv;
}

std::string_view FirstWordOf(const Tokens& tokens, size_t statement) {
  return tokens[tokens[statement] == "{" ? statement + 1 : statement];
}

bool DoesNothing(const Tokens& tokens, size_t statement) {
  const std::string_view first = FirstWordOf(tokens, statement);
  return first == "return" || first == "}" || first == ";";
}

}  // namespace

size_t IfAround(const Tokens& tokens, size_t index) {
  constexpr size_t kLongestCondition = 500;
  for (size_t i = index; i != kNone && index - i < kLongestCondition; --i) {
    if (tokens.IsOneOf(i, {";", "{", "}"})) break;
    if (tokens[i] != "if") continue;
    return tokens.Skip(tokens[i + 1] == "constexpr" ? i + 2 : i + 1) > index ? i : kNone;
  }
  return kNone;
}

KindBranch KindBranchAt(const Tokens& tokens, size_t use) {
  const size_t branch = IfAround(tokens, use);
  const std::optional<CoreKind> kind = KindTestedAt(tokens, use);
  if (branch == kNone || !kind) return {};
  const size_t close = tokens.Skip(tokens.Find("(", branch, use));
  // With more in the condition, a branch may be for either kind.
  if (tokens.Find("|", branch, close) != kNone || tokens.Find("!", branch, use) != kNone) return {};
  const CoreKind other = *kind == CoreKind::kAic ? CoreKind::kAiv : CoreKind::kAic;
  const bool tests_only_kind = tokens.Find("&", branch, close) == kNone;

  KindBranch found;
  size_t end = close + 1;
  if (!DoesNothing(tokens, end)) found.with_code.insert(*kind);
  if (tests_only_kind && FirstWordOf(tokens, end) == "return") found.left_to = other;
  while (end < tokens.size() && !tokens.IsOneOf(end, {";", "{"})) end = tokens.Skip(end) + 1;
  end = tokens.Skip(end);
  if (tests_only_kind && tokens[end + 1] == "else" && tokens[end + 2] != "if" &&
      !DoesNothing(tokens, end + 2)) {
    found.with_code.insert(other);
  }
  return found;
}

bool NeedsCoreWhenCompiled(const Outline& outline) {
  const Tokens& tokens = outline.tokens();
  const auto needs_constant = [&](size_t use) {
    const size_t branch = IfAround(tokens, use);
    return branch == kNone || tokens[branch + 1] == "constexpr" ||
           IsTemplateArgument(tokens, use, branch);
  };
  return std::ranges::any_of(outline.Uses(kCoreType), needs_constant) ||
         std::ranges::any_of(outline.files(), MentionsCoreMacros);
}

}  // namespace vnpu::cc
