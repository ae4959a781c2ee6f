#include "client/cc/tiling_keys.h"

#include <algorithm>
#include <cstdlib>
#include <string>

#include "client/cc/process.h"

namespace vnpu::cc {
namespace {

void TakeNumber(const Tokens& tokens, size_t index, std::set<uint64_t>& keys) {
  while (tokens[index] == "(") ++index;
  if (const std::optional<uint64_t> key = KeyNumberIn(tokens[index])) keys.insert(*key);
}

// Whether `directive`, given without its `#`, tests the key.
bool ReadDirective(std::string_view directive, std::set<uint64_t>& keys) {
  const Tokens tokens(directive);
  if (!tokens.IsOneOf(0, {"if", "elif"})) return false;
  bool tests = false;
  for (size_t i = 1; i < tokens.size(); ++i) {
    if (tokens[i - 1] == "defined" || tokens[i - 2] == "defined") continue;
    if (tokens[i] == "TILING_KEY_IS") TakeNumber(tokens, i + 1, keys);
    if (tokens[i] == "TILING_KEY_VAR" && tokens[i + 2] == "=") TakeNumber(tokens, i + 3, keys);
    tests = tests || tokens.IsOneOf(i, {"TILING_KEY_IS", "TILING_KEY_VAR"});
  }
  return tests;
}

bool ReadDirectives(const std::string& text, std::set<uint64_t>& keys) {
  if (text.find("TILING_KEY_") == std::string::npos) return false;
  bool tests = false;
  for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = start;
    // A backslash continues the line, also before the CR of a CR LF.
    while ((end = text.find('\n', end)) != std::string::npos && end > start + 1 &&
           text[text[end - 1] == '\r' ? end - 2 : end - 1] == '\\') {
      ++end;
    }
    end = std::min(end, text.size());
    const size_t first = text.find_first_not_of(" \t", start);
    if (first >= end || text[first] != '#') continue;
    tests |= ReadDirective(std::string_view(text).substr(first + 1, end - first - 1), keys);
  }
  return tests;
}

}  // namespace

std::optional<uint64_t> KeyNumberIn(std::string_view text) {
  if (text.empty() || text[0] < '0' || text[0] > '9') return std::nullopt;
  return std::strtoull(std::string(text).c_str(), nullptr, 0);
}

std::set<uint64_t> TilingKeysToCompile(const Outline& outline) {
  std::set<uint64_t> keys;
  bool tested = false;
  for (const std::string& file : outline.files()) {
    tested |= ReadDirectives(ReadIfRegular(file), keys);
  }
  if (!tested) return {};

  const Tokens& tokens = outline.tokens();
  for (const size_t use : outline.Uses(kTilingKey)) {
    if (tokens[use + 2] == "=") TakeNumber(tokens, use + 3, keys);
  }
  for (const size_t list : outline.Uses("ListsTilingKeys")) {
    for (size_t i = list + 1; i < tokens.Skip(list + 1); ++i) {
      if (tokens.IsOneOf(i, {"(", ","})) TakeNumber(tokens, i + 1, keys);
    }
  }
  return keys;
}

}  // namespace vnpu::cc
