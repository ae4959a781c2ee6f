// Just enough of a C++ lexer to tell code from strings, comments and directives.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "vnpu/error.h"

namespace vnpu::cc {

// The index of no token.
inline constexpr size_t kNone = std::string_view::npos;

// Its message is "FILE:LINE: cause".
struct SyntaxError : InvalidArgument {
  using InvalidArgument::InvalidArgument;
};

// The tokens of a text, which must outlive them. Any bytes are accepted.
//
// `::`, `->`, `<<` and `<=` are one token each; all other punctuation, `>` too, comes singly.
class Tokens {
 public:
  explicit Tokens(std::string_view source);

  size_t size() const { return tokens_.size(); }
  // Empty for an index outside the text, so that callers may look around freely.
  std::string_view operator[](size_t index) const {
    return index < size() ? tokens_[index].text : std::string_view();
  }
  size_t OffsetOf(size_t index) const { return tokens_[index].text.data() - source_.data(); }
  bool IsWord(size_t index) const;
  bool IsOneOf(size_t index, std::initializer_list<std::string_view> choices) const;
  // The first such token in [first, end), or kNone.
  size_t Find(std::string_view token, size_t first, size_t end) const;
  // For one of ()[]{}, its counterpart; else kNone.
  size_t PartnerOf(size_t index) const { return index < size() ? tokens_[index].partner : kNone; }
  // The last token of the bracket that opens at `index`, or else `index` itself.
  size_t Skip(size_t index) const;
  // The same, where `<` opens a list of template arguments.
  size_t SkipWithAngles(size_t index) const;
  // The tokens from `first` up to and including `last`, on one line.
  std::string Join(size_t first, size_t last) const;
  // "FILE:LINE", by the preprocessor's line markers.
  std::string PlaceOf(size_t index) const;
  // Throws SyntaxError.
  [[noreturn]] void Refuse(size_t index, std::string_view cause) const;

  std::string_view source() const { return source_; }

 private:
  struct Token {
    std::string_view text;
    size_t partner = kNone;
  };

  void MatchBrackets();

  std::string_view source_;
  std::vector<Token> tokens_;
};

struct LineMarker {
  size_t offset;  // Of the line that it describes.
  size_t line;
  std::string file;
};

// The lines `# LINE "FILE" FLAGS` that the preprocessor leaves.
std::vector<LineMarker> LineMarkersIn(std::string_view source);

}  // namespace vnpu::cc
