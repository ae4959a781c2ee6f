#include "client/cc/edits.h"

namespace vnpu::cc {

void Edits::Remove(size_t first, size_t last) {
  for (size_t i = first; i <= last; ++i) edits_[i].remove = true;
}

void Edits::Replace(size_t index, std::string_view text) {
  Remove(index);
  InsertAfter(index, text);
}

std::string Edits::Apply() const {
  const std::string_view source = tokens_.source();
  std::string output;
  size_t copied = 0;
  for (const auto& [index, edit] : edits_) {
    const std::string_view token = tokens_[index];
    output += source.substr(copied, tokens_.OffsetOf(index) - copied);
    output += edit.before;
    for (const char c : token) output += edit.remove && c != '\n' ? ' ' : c;
    output += edit.after;
    copied = tokens_.OffsetOf(index) + token.size();
  }
  return output.append(source.substr(copied));
}

}  // namespace vnpu::cc
