// Changes to a text, by token. Every token that is kept stays on its line.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include "client/cc/tokens.h"

namespace vnpu::cc {

// Inserted text must hold no line break. Of two insertions at one place, the earlier comes first.
class Edits {
 public:
  explicit Edits(const Tokens& tokens) : tokens_(tokens) {}

  void InsertBefore(size_t index, std::string_view text) { edits_[index].before += text; }
  void InsertAfter(size_t index, std::string_view text) { edits_[index].after += text; }
  void Remove(size_t first, size_t last);
  void Remove(size_t index) { Remove(index, index); }
  void Replace(size_t index, std::string_view text);

  std::string Apply() const;

 private:
  struct Edit {
    std::string before;
    bool remove = false;
    std::string after;
  };

  const Tokens& tokens_;
  std::map<size_t, Edit> edits_;
};

}  // namespace vnpu::cc
