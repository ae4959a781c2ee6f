#include "client/cc/local_arrays.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "client/cc/tokens.h"

namespace vnpu::cc {
namespace {

struct Qualifier {
  std::string_view word;
  std::string_view memory;  // An enumerator of vnpu::Memory.
};

constexpr auto kQualifiers = std::to_array<Qualifier>({
    {"__ubuf__", "UB"},
    {"__cbuf__", "L1"},
    {"__ca__", "L0A"},
    {"__cb__", "L0B"},
    {"__cc__", "L0C"},
    {"__biasbuf__", "BT"},
    {"__fbuf__", "FB"},
});

// One of `a[4], b[8]`, by its tokens.
struct Declarator {
  size_t name;
  size_t braces;  // Of an empty initialiser, or kNone.
  size_t end;     // Its `,` or `;`.
};

class ArrayPlacer {
 public:
  explicit ArrayPlacer(std::string_view source) : source_(source), tokens_(source) {}

  std::string Run() {
    size_t body_end = 0;  // Of the outermost function or class that has begun.
    for (size_t i = 0; i < tokens_.size(); ++i) {
      if (tokens_[i] == "{" && i >= body_end && !OpensNamespace(i)) body_end = tokens_.PartnerOf(i);
      const auto* qualifier = std::ranges::find(kQualifiers, tokens_[i], &Qualifier::word);
      if (qualifier == kQualifiers.end()) continue;
      Remove(i);
      RewriteDeclaration(i, qualifier->memory, i < body_end);
    }
    return Output();
  }

 private:
  void Remove(size_t index) { replacements_[index] = std::string(tokens_[index].size(), ' '); }

  bool IsNamePart(size_t index) const { return tokens_.IsWord(index) || tokens_[index] == "::"; }

  bool IsAttribute(size_t index) const {
    return (tokens_[index] == "__attribute__" || tokens_[index] == "alignas") &&
           tokens_.PartnerOf(index + 1) != kNone;
  }

  // The first of the words and attributes that run up to `index`.
  size_t FirstSpecifier(size_t index) const {
    while (true) {
      if (IsNamePart(index - 1)) {
        --index;
      } else if (tokens_[index - 1] == ")" && IsAttribute(tokens_.PartnerOf(index - 1) - 1)) {
        index = tokens_.PartnerOf(index - 1) - 1;
      } else {
        return index;
      }
    }
  }

  size_t Find(std::string_view word, size_t first, size_t end) const {
    for (size_t i = first; i < end; ++i) {
      if (tokens_[i] == word) return i;
    }
    return kNone;
  }

  bool OpensNamespace(size_t brace) const {
    return (tokens_[brace - 2] == "extern" && tokens_[brace - 1].starts_with('"')) ||
           Find("namespace", FirstSpecifier(brace), brace) != kNone;
  }

  // The last word of the type and name that follow `index`.
  size_t NameAfter(size_t index) const {
    int depth = 0;
    for (size_t i = index + 1; i < tokens_.size() && tokens_[i] != ";"; ++i) {
      if (IsAttribute(i) || (tokens_[i] == "decltype" && tokens_.PartnerOf(i + 1) != kNone)) {
        i = tokens_.PartnerOf(i + 1);
      } else if (tokens_[i] == "<" || (tokens_[i] == ">" && depth > 0)) {
        depth += tokens_[i] == "<" ? 1 : -1;
      } else if (depth == 0 && !IsNamePart(i)) {
        return i - 1;
      }
    }
    return kNone;
  }

  // Nothing if `name` starts anything but an array or `name{}`.
  std::optional<Declarator> DeclaratorAt(size_t name) const {
    if (!tokens_.IsWord(name)) return std::nullopt;
    size_t i = name + 1;
    while (tokens_[i] == "[" && tokens_.PartnerOf(i) != kNone) i = tokens_.PartnerOf(i) + 1;
    const bool is_array = i > name + 1;
    while (IsAttribute(i)) i = tokens_.PartnerOf(i + 1) + 1;
    const bool has_braces = tokens_[i] == "{" && tokens_[i + 1] == "}";
    const size_t end = has_braces ? i + 2 : i;
    if (!(is_array || has_braces) || (tokens_[end] != "," && tokens_[end] != ";"))
      return std::nullopt;
    return Declarator{name, has_braces ? i : kNone, end};
  }

  void RewriteDeclaration(size_t qualifier, std::string_view memory, bool in_body) {
    const size_t first = FirstSpecifier(qualifier);
    const std::string_view before = tokens_[first - 1];
    const bool starts_statement =
        first == 0 || before == ";" || before == "{" || before == "}" || before == ":";
    if (!starts_statement) return;
    std::optional<Declarator> declarator = DeclaratorAt(NameAfter(qualifier));
    if (!declarator || Find("typedef", first, declarator->name) != kNone) return;

    if (const size_t word = Find("extern", first, declarator->name); word != kNone) {
      if (tokens_[declarator->name + 2] == "]") RewriteDynamic(word, declarator->name);
      return;
    }
    if (!in_body) return;
    // The place is static anyway, but each core has to learn of it.
    if (const size_t word = Find("static", first, declarator->name); word != kNone) Remove(word);
    while (declarator) {
      RewriteStatic(*declarator, memory);
      declarator =
          tokens_[declarator->end] == "," ? DeclaratorAt(declarator->end + 1) : std::nullopt;
    }
  }

  void RewriteStatic(const Declarator& declarator, std::string_view memory) {
    const std::string_view name = tokens_[declarator.name];
    replacements_[declarator.name] = fmt::format("(&{})", name);
    if (declarator.braces != kNone) {
      Remove(declarator.braces);
      Remove(declarator.braces + 1);
    }
    replacements_[declarator.end] =
        fmt::format(R"( = ::vnpu::ascendc::LocalArray(::vnpu::Memory::{}, "{}", [] {{}}){})",
                    memory, name, tokens_[declarator.end]);
  }

  void RewriteDynamic(size_t extern_word, size_t name) {
    Remove(extern_word);
    replacements_[name] = fmt::format("* const {}", tokens_[name]);
    replacements_[name + 1] = " = nullptr";
    Remove(name + 2);
  }

  std::string Output() const {
    std::string output;
    size_t copied = 0;
    for (const auto& [index, text] : replacements_) {
      output += source_.substr(copied, tokens_.OffsetOf(index) - copied);
      output += text;
      copied = tokens_.OffsetOf(index) + tokens_[index].size();
    }
    return output.append(source_.substr(copied));
  }

  std::string_view source_;
  Tokens tokens_;
  std::map<size_t, std::string> replacements_;  // By token.
};

}  // namespace

std::string PlaceLocalArrays(std::string_view source) {
  const bool has_any = std::ranges::any_of(kQualifiers, [&](const Qualifier& qualifier) {
    return source.find(qualifier.word) != std::string_view::npos;
  });
  return has_any ? ArrayPlacer(source).Run() : std::string(source);
}

}  // namespace vnpu::cc
