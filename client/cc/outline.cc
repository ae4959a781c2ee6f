#include "client/cc/outline.h"

#include <algorithm>
#include <map>
#include <utility>

namespace vnpu::cc {
namespace {

// Words whose parentheses hold no parameters.
bool TakesOperands(const Tokens& tokens, size_t index) {
  return tokens.IsOneOf(index, {"__attribute__", "__mix__", "alignas", "decltype", "noexcept",
                                "__launch_bounds__", "static_assert"});
}

size_t EndOfDeclaration(const Tokens& tokens, size_t first) {
  size_t i = first;
  for (; i < tokens.size() && !tokens.IsOneOf(i, {";", "}"}); i = tokens.Skip(i) + 1) {
    // Braces also initialise a variable, a member or a template argument.
    if (tokens[i] == "{" && !tokens.IsOneOf(tokens.Skip(i) + 1, {";", ",", "{", ">"})) {
      return tokens.Skip(i);
    }
  }
  return tokens[i] == ";" ? i : std::max(first, i - 1);
}

void ReadName(const Tokens& tokens, Declaration& declaration) {
  size_t i = declaration.specifiers;
  for (; i < declaration.last; i = tokens.SkipWithAngles(i) + 1) {
    if (TakesOperands(tokens, i)) {
      i = tokens[i + 1] == "(" ? i + 1 : i;
    } else if (tokens.IsOneOf(i, {"(", "=", "{", ":"})) {
      break;
    } else if (tokens.IsWord(i) && tokens[i] != "final") {
      declaration.qualifier = tokens[i - 1] == "::" ? declaration.name : kNone;
      declaration.name = i;
    }
  }
  if (declaration.name == kNone || tokens[i] == "=") return;
  if (tokens[i] == "(" && tokens.Skip(i) != i) declaration.parameters = i;
  const size_t end = declaration.last - (tokens[declaration.last] == ";" ? 1 : 0);
  if (tokens[end] == "}" && tokens.PartnerOf(end) >= i) declaration.body = tokens.PartnerOf(end);
}

Declaration ReadDeclaration(const Tokens& tokens, size_t first) {
  Declaration declaration{.first = first, .last = EndOfDeclaration(tokens, first)};
  size_t& i = declaration.specifiers = first;
  if (tokens[i] == "extern" && tokens[i + 1].starts_with('"')) i += 2;
  while (tokens[i] == "template" && tokens[i + 1] == "<" && i < declaration.last) {
    declaration.template_parameters = i + 1;
    i = tokens.SkipWithAngles(i + 1) + 1;
  }
  while (tokens[i] == "[" && i < declaration.last) i = tokens.Skip(i) + 1;
  ReadName(tokens, declaration);
  return declaration;
}

// The `{` of a namespace or of `extern "C"` that starts at `first`, or kNone.
size_t ScopeAt(const Tokens& tokens, size_t first) {
  if (tokens[first] == "extern" && tokens[first + 2] == "{") return first + 2;
  if (tokens[first] != "namespace" &&
      (tokens[first] != "inline" || tokens[first + 1] != "namespace")) {
    return kNone;
  }
  size_t i = first;
  while (i < tokens.size() && !tokens.IsOneOf(i, {"{", ";", "}"})) i = tokens.Skip(i) + 1;
  return tokens[i] == "{" ? i : kNone;
}

bool IsTypeWord(const Tokens& tokens, size_t index) {
  return tokens.IsOneOf(index, {"void", "bool", "char", "short", "int", "long", "float", "double",
                                "signed", "unsigned", "auto", "typename", "class"});
}

// A word that goes with a type but does not name one.
bool IsModifier(const Tokens& tokens, size_t index) {
  return tokens.IsOneOf(index, {"const", "volatile", "struct", "enum", "union", "__restrict",
                                "__restrict__", "__kfc_workspace__", "__local_mem__"});
}

// A word is the name if a type has come before it.
size_t NameOfParameter(const Tokens& tokens, size_t first, size_t last) {
  bool has_type = false;
  size_t name = kNone;
  for (size_t i = first; i <= last; i = tokens.SkipWithAngles(i) + 1) {
    if (TakesOperands(tokens, i)) {
      has_type = has_type || tokens[i] == "decltype";
      ++i;
    } else if (tokens[i] == "(" && tokens.IsOneOf(i + 1, {"*", "&"}) && tokens.IsWord(i + 2)) {
      return i + 2;
    } else if (tokens.IsWord(i) && !IsModifier(tokens, i)) {
      name = has_type && !IsTypeWord(tokens, i) && tokens[i - 1] != "::" ? i : kNone;
      has_type = true;
    } else if (tokens.IsOneOf(i, {"::", "*", "&", "<"})) {
      name = kNone;
    }
  }
  return name;
}

}  // namespace

Outline::Outline(std::string_view text, const FileFilter& is_users)
    : tokens_(text), is_users_(tokens_.size(), true) {
  if (is_users) MarkUsersTokens(is_users);
  FindDeclarations();
}

void Outline::MarkUsersTokens(const FileFilter& is_users) {
  std::map<std::string, bool> verdicts;
  size_t token = 0;
  bool users = true;
  const auto mark_up_to = [&](size_t offset) {
    while (token < tokens_.size() && tokens_.OffsetOf(token) < offset) is_users_[token++] = users;
  };
  for (const LineMarker& marker : LineMarkersIn(tokens_.source())) {
    mark_up_to(marker.offset);
    const auto [verdict, is_new] = verdicts.try_emplace(marker.file);
    if (is_new) verdict->second = is_users(marker.file);
    users = verdict->second;
    if (users) files_.insert(marker.file);
  }
  mark_up_to(tokens_.source().size());
}

void Outline::FindDeclarations() {
  std::vector<std::string> scopes = {"::"};
  for (size_t i = 0; i < tokens_.size(); ++i) {
    if (const size_t brace = ScopeAt(tokens_, i); brace != kNone) {
      std::string scope = scopes.back();
      for (; i < brace; i = tokens_.Skip(i) + 1) {
        if (!tokens_.IsWord(i) || tokens_.IsOneOf(i, {"namespace", "inline", "extern"})) continue;
        if (!TakesOperands(tokens_, i)) scope.append(tokens_[i]).append("::");
      }
      scopes.push_back(std::move(scope));
    } else if (tokens_[i] == "}") {
      if (scopes.size() > 1) scopes.pop_back();
    } else if (!is_users_[i]) {
      i = EndOfDeclaration(tokens_, i);
    } else {
      Declaration& declaration = declarations_.emplace_back(ReadDeclaration(tokens_, i));
      declaration.scope = scopes.back();
      i = declaration.last;
    }
  }
}

std::vector<size_t> Outline::Uses(std::string_view word) const {
  std::vector<size_t> uses;
  for (size_t i = 0; i < tokens_.size(); ++i) {
    if (is_users_[i] && tokens_[i] == word) uses.push_back(i);
  }
  return uses;
}

bool Outline::Says(const Declaration& declaration,
                   std::initializer_list<std::string_view> words) const {
  for (size_t i = declaration.first; i < std::min(declaration.name, declaration.last); ++i) {
    if (tokens_.IsOneOf(i, words)) return true;
  }
  return false;
}

std::vector<Parameter> ParametersAt(const Tokens& tokens, size_t open) {
  std::vector<Parameter> parameters;
  const size_t close = tokens.SkipWithAngles(open);
  if (close == open + 2 && tokens[open + 1] == "void") return parameters;
  for (size_t first = open + 1, i = first; first < close; first = ++i) {
    size_t end = kNone;
    bool is_pack = false;
    for (; i < close && tokens[i] != ","; i = tokens.SkipWithAngles(i) + 1) {
      if (tokens[i] == "=") end = std::min(end, i);
      is_pack = is_pack || (end == kNone && tokens[i] == ".");
    }
    const size_t last = std::min({end, i, close}) - 1;
    if (last >= first)
      parameters.push_back({first, last, NameOfParameter(tokens, first, last), is_pack});
  }
  return parameters;
}

}  // namespace vnpu::cc
