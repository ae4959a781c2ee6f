#include "client/cc/tokens.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "common/base/text.h"

namespace vnpu::cc {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

bool IsDigit(char c) { return c >= '0' && c <= '9'; }
bool IsSpace(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
bool IsWordPart(char c) {
  return IsDigit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' ||
         static_cast<unsigned char>(c) >= 0x80;
}

// Each of these measures what `rest` starts with.

size_t Through(std::string_view rest, std::string_view end, size_t from) {
  const size_t found = rest.find(end, from);
  return found == kNowhere ? rest.size() : found + end.size();
}

size_t LogicalLine(std::string_view rest) {
  size_t end = rest.find('\n');
  while (end != kNowhere && rest[end - 1] == '\\') end = rest.find('\n', end + 1);
  return std::min(end, rest.size());
}

// A literal that is never closed ends with its line.
size_t Quoted(std::string_view rest) {
  for (size_t at = 1; at < rest.size(); ++at) {
    if (rest[at] == rest[0]) return at + 1;
    if (rest[at] == '\n') return at;
    if (rest[at] == '\\') ++at;
  }
  return rest.size();
}

size_t WordOrRawString(std::string_view rest) {
  constexpr size_t kLongestDelimiter = 16;
  const size_t end = std::ranges::find_if_not(rest, IsWordPart) - rest.begin();
  const std::string_view word = rest.substr(0, end);
  const bool raw = word == "R" || word == "LR" || word == "uR" || word == "UR" || word == "u8R";
  if (!raw || !rest.substr(end).starts_with('"')) return end;
  const size_t length = rest.substr(end + 1, kLongestDelimiter + 1).find('(');
  if (length == kNowhere) return end;
  return Through(rest, fmt::format("){}\"", rest.substr(end + 1, length)), end + length + 2);
}

// Takes in digit separators, which would otherwise open a character literal.
size_t Number(std::string_view rest) {
  size_t at = 1;
  while (at < rest.size()) {
    const char c = rest[at];
    const bool separator = c == '\'' && at + 1 < rest.size() && IsWordPart(rest[at + 1]);
    const bool sign =
        (c == '+' || c == '-') && std::string_view("eEpP").find(rest[at - 1]) != kNowhere;
    if (!IsWordPart(c) && c != '.' && !separator && !sign) break;
    ++at;
  }
  return at;
}

size_t AnyToken(std::string_view rest) {
  if (IsDigit(rest[0])) return Number(rest);
  if (IsWordPart(rest[0])) return WordOrRawString(rest);
  if (rest[0] == '"' || rest[0] == '\'') return Quoted(rest);
  const std::string_view two = rest.substr(0, 2);
  return two == "::" || two == "->" || two == "<<" || two == "<=" ? 2 : 1;
}

}  // namespace

Tokens::Tokens(std::string_view source) : source_(source) {
  bool line_start = true;
  for (std::string_view rest = source; !rest.empty();) {
    size_t length = 1;
    if (IsSpace(rest[0])) {
      line_start = line_start || rest[0] == '\n';
    } else if ((line_start && rest[0] == '#') || rest.starts_with("//")) {
      length = LogicalLine(rest);
    } else if (rest.starts_with("/*")) {
      length = Through(rest, "*/", 2);
    } else {
      length = AnyToken(rest);
      tokens_.push_back({rest.substr(0, length)});
      line_start = false;
    }
    rest.remove_prefix(length);
  }
  MatchBrackets();
}

void Tokens::MatchBrackets() {
  constexpr std::string_view kOpeners = "([{";
  constexpr std::string_view kClosers = ")]}";
  std::vector<size_t> open;
  for (size_t i = 0; i < size(); ++i) {
    const char c = tokens_[i].text[0];
    if (kOpeners.find(c) != kNowhere) {
      open.push_back(i);
    } else if (!open.empty() && c == kClosers[kOpeners.find(tokens_[open.back()].text[0])]) {
      tokens_[i].partner = open.back();
      tokens_[open.back()].partner = i;
      open.pop_back();
    }
  }
}

bool Tokens::IsWord(size_t index) const {
  const std::string_view text = (*this)[index];
  return !text.empty() && !IsDigit(text[0]) && std::ranges::all_of(text, IsWordPart);
}

bool Tokens::IsOneOf(size_t index, std::initializer_list<std::string_view> choices) const {
  return std::ranges::find(choices, (*this)[index]) != choices.end();
}

size_t Tokens::Find(std::string_view token, size_t first, size_t end) const {
  for (size_t i = first; i < std::min(end, size()); ++i) {
    if (tokens_[i].text == token) return i;
  }
  return kNone;
}

size_t Tokens::Skip(size_t index) const {
  const size_t partner = PartnerOf(index);
  return partner != kNone && partner > index ? partner : index;
}

size_t Tokens::SkipWithAngles(size_t index) const {
  if ((*this)[index] != "<") return Skip(index);
  int depth = 0;
  for (size_t i = index; i < size() && !IsOneOf(i, {";", ")", "]", "}"}); i = Skip(i) + 1) {
    if (tokens_[i].text == "<") ++depth;
    if (tokens_[i].text == ">" && --depth == 0) return i;
  }
  return index;
}

std::string Tokens::Join(size_t first, size_t last) const {
  std::string text;
  for (size_t i = first; i <= last; ++i) {
    // Tokens that touched may be one operator, such as `==`.
    if (i > first && OffsetOf(i - 1) + (*this)[i - 1].size() < OffsetOf(i)) text += ' ';
    text += (*this)[i];
  }
  std::ranges::replace(text, '\n', ' ');
  return text;
}

std::string Tokens::PlaceOf(size_t index) const {
  const std::string_view before = source_.substr(0, OffsetOf(index));
  const std::vector<LineMarker> markers = LineMarkersIn(before);
  const LineMarker last = markers.empty() ? LineMarker{0, 1, "<input>"} : markers.back();
  return fmt::format("{}:{}", Printable(last.file),
                     last.line + std::ranges::count(before.substr(last.offset), '\n'));
}

void Tokens::Refuse(size_t index, std::string_view cause) const {
  throw SyntaxError(fmt::format("{}: {}", PlaceOf(index), cause));
}

std::vector<LineMarker> LineMarkersIn(std::string_view source) {
  std::vector<LineMarker> markers;
  for (size_t at = 0; at < source.size();) {
    std::string_view line = source.substr(at, Through(source, "\n", at) - at);
    at += line.size();
    if (!line.starts_with("# ")) continue;
    LineMarker marker{at, 0, {}};
    const auto [end, error] =
        std::from_chars(line.data() + 2, line.data() + line.size(), marker.line);
    line.remove_prefix(end - line.data());
    if (error != std::errc() || !line.starts_with(" \"")) continue;
    size_t next = 2;
    for (; next < line.size() && line[next] != '"'; ++next) {
      if (line[next] == '\\' && next + 1 < line.size()) ++next;
      marker.file += line[next];
    }
    markers.push_back(std::move(marker));
  }
  return markers;
}

}  // namespace vnpu::cc
