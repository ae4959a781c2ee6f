// Just enough of a C++ lexer to tell code from strings, comments and directives.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace vnpu::cc {

// The tokens of a text, which must outlive them. Any bytes are accepted.
//
// `::`, `->`, `<<` and `<=` are one token each; all other punctuation, `>` too, comes singly.
class Tokens {
 public:
  static constexpr size_t kNone = std::string_view::npos;

  explicit Tokens(std::string_view source);

  size_t size() const { return tokens_.size(); }
  // Empty for an index outside the text, so that callers may look around freely.
  std::string_view operator[](size_t index) const {
    return index < size() ? tokens_[index].text : std::string_view();
  }
  size_t OffsetOf(size_t index) const { return tokens_[index].text.data() - source_.data(); }
  bool IsWord(size_t index) const;
  // For one of ()[]{}, its counterpart; else kNone.
  size_t PartnerOf(size_t index) const { return index < size() ? tokens_[index].partner : kNone; }
  // The tokens from `first` up to and including `last`, on one line.
  std::string Join(size_t first, size_t last) const;
  // "FILE:LINE", by the preprocessor's line markers.
  std::string PlaceOf(size_t index) const;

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
  bool system_header;
};

// The lines `# LINE "FILE" FLAGS` that the preprocessor leaves.
std::vector<LineMarker> LineMarkersIn(std::string_view source);

}  // namespace vnpu::cc
