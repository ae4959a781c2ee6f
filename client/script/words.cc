#include "client/script/words.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>

#include "common/base/text.h"
#include "vnpu/error.h"

namespace vnpu::script {
namespace {

constexpr std::string_view kSpace = " \t\v\f";
constexpr size_t kLongestShownWord = 64;
constexpr size_t kMostListedNames = 64;

// The position of the first of `characters` that is outside brackets, or the text's size.
size_t FindOutsideBrackets(std::string_view text, std::string_view characters) {
  size_t depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (depth == 0 && characters.find(c) != std::string_view::npos) return at;
    if (c == '(' || c == '[') ++depth;
    if ((c == ')' || c == ']') && depth > 0) --depth;
  }
  return text.size();
}

size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 0; i < a.size(); ++i) {
    size_t diagonal = std::exchange(row[0], i + 1);
    for (size_t j = 0; j < b.size(); ++j) {
      const size_t change = EqualIgnoringCase(a.substr(i, 1), b.substr(j, 1)) ? 0 : 1;
      const size_t best = std::min({diagonal + change, row[j] + 1, row[j + 1] + 1});
      diagonal = std::exchange(row[j + 1], best);
    }
  }
  return row.back();
}

}  // namespace

std::string_view Trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

std::string Quoted(std::string_view text) {
  return fmt::format("'{}'", Printable(text, kLongestShownWord));
}

std::string_view TakeName(std::string_view& text) {
  const auto end =
      std::ranges::find_if(text, [](unsigned char c) { return !std::isalnum(c) && c != '_'; });
  const std::string_view name(text.begin(), end);
  text.remove_prefix(name.size());
  return name;
}

void CheckName(std::string_view name, std::string_view what) {
  std::string_view rest = name;
  if (TakeName(rest).empty() || !rest.empty() || std::isdigit(name[0])) {
    throw InvalidArgument(
        fmt::format("{} cannot name a {}: use ASCII letters, digits and _, and no digit first",
                    Quoted(name), what));
  }
}

bool TakePrefix(std::string_view& text, std::string_view prefix) {
  if (!EqualIgnoringCase(text.substr(0, prefix.size()), prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

Halves SplitAt(std::string_view text, char separator) {
  const size_t at = FindOutsideBrackets(text, {&separator, 1});
  if (at == text.size()) return {Trim(text), std::nullopt};
  return {Trim(text.substr(0, at)), Trim(text.substr(at + 1))};
}

void RefuseUnknown(std::string_view what, std::string_view word,
                   const std::vector<std::string_view>& known) {
  const std::string cause = fmt::format("unknown {} {}", what, Quoted(word));
  if (known.empty()) throw InvalidArgument(cause + "; there is none at this point");
  const auto distance = [word](std::string_view name) {
    return EditDistance(word.substr(0, kLongestShownWord), name.substr(0, kLongestShownWord));
  };
  const std::string_view nearest = std::ranges::min(known, {}, distance);
  if (distance(nearest) <= std::max<size_t>(2, nearest.size() / 3)) {
    throw InvalidArgument(fmt::format("{}; did you mean {}?", cause, Quoted(nearest)));
  }
  if (known.size() > kMostListedNames) throw InvalidArgument(cause);
  std::string names;
  for (const std::string_view name : known) {
    names.append(names.empty() ? "" : ", ").append(Printable(name, kLongestShownWord));
  }
  throw InvalidArgument(fmt::format("{}; it must be one of {}", cause, names));
}

Pipe ParsePipe(std::string_view word) {
  TakePrefix(word, "AscendC::");
  TakePrefix(word, "pipe_t::");
  TakePrefix(word, "PIPE_");
  return ParseNamed<Pipe>("pipe", word);
}

Event ParseEvent(std::string_view word) {
  TakePrefix(word, "AscendC::");
  TakePrefix(word, "HardEvent::");
  return ParseNamed<Event>("event", word);
}

DataType ParseType(std::string_view word) {
  if (word.ends_with("_t")) word.remove_suffix(2);
  if (EqualIgnoringCase(word, "float16")) return DataType::kHalf;
  if (EqualIgnoringCase(word, "float32")) return DataType::kFloat;
  const auto type = ParseNamed<DataType>("type", word);
  if (type == DataType::kInt4) throw InvalidArgument("a script's elements are at least a byte");
  return type;
}

Words::Words(std::string_view text, std::string form) : form_(std::move(form)) {
  while (!text.empty()) {
    const std::string_view word = text.substr(0, FindOutsideBrackets(text, ", \t\v\f"));
    text.remove_prefix(std::max<size_t>(word.size(), 1));
    if (word.starts_with('[') && !words_.empty()) {  // As in `half [16]`.
      words_.back() = {words_.back().begin(), word.end()};
    } else if (!word.empty()) {
      words_.push_back(word);
    }
  }
}

std::string_view Words::Take() {
  if (empty()) throw InvalidArgument(fmt::format("an operand is missing; write: {}", form_));
  return words_[next_++];
}

bool Words::TakeIf(std::string_view keyword) {
  if (!EqualIgnoringCase(Peek(), keyword)) return false;
  ++next_;
  return true;
}

bool Words::TakeLastIf(std::string_view keyword) {
  if (empty() || !EqualIgnoringCase(words_.back(), keyword)) return false;
  words_.pop_back();
  return true;
}

void Words::End() const {
  if (empty()) return;
  const bool is_operator = Peek().find_first_of("+-*/%<>=") == 0;
  throw InvalidArgument(
      fmt::format("unexpected {}; {}", Quoted(Peek()),
                  is_operator ? "an operand has spaces only inside brackets" : "write: " + form_));
}

}  // namespace vnpu::script
