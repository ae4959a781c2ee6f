// Reading the words of one statement. What cannot be read throws InvalidArgument with the cause
// alone; the caller adds the line.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/isa/names.h"

namespace vnpu::script {

std::string_view Trim(std::string_view text);

// In quotes, printable and short.
std::string Quoted(std::string_view text);

// Takes the letters, digits and underscores that `text` starts with.
std::string_view TakeName(std::string_view& text);

// Throws unless `name` can name a buffer or a loop variable.
void CheckName(std::string_view name, std::string_view what);

// Removes `prefix`, in any letter case, if `text` starts with it.
bool TakePrefix(std::string_view& text, std::string_view prefix);

struct Halves {
  std::string_view before;
  std::optional<std::string_view> after;
};

// Cuts at the first `separator` outside brackets, and trims both halves.
Halves SplitAt(std::string_view text, char separator);

// Refuses `word` as an unknown `what`, and names one of `known` that is near it, or else all.
[[noreturn]] void RefuseUnknown(std::string_view what, std::string_view word,
                                const std::vector<std::string_view>& known);

template <typename T>
T ParseNamed(std::string_view what, std::string_view word) {
  if (const std::optional<T> value = Parse<T>(word)) return *value;
  std::vector<std::string_view> known;
  for (const Named<T>& entry : Names<T>()) known.push_back(entry.name);
  RefuseUnknown(what, word, known);
}

// These take Ascend C's spellings too.
Pipe ParsePipe(std::string_view word);
Event ParseEvent(std::string_view word);
DataType ParseType(std::string_view word);

// A statement's operands, which spaces or commas outside brackets separate.
class Words {
 public:
  // `form` shows how the statement is written, for when it has too few or too many.
  Words(std::string_view text, std::string form);

  size_t size() const { return words_.size() - next_; }
  bool empty() const { return size() == 0; }
  std::string_view Peek() const { return empty() ? "" : words_[next_]; }

  std::string_view Take();
  // Each takes a word only if it is `keyword`, in any letter case.
  bool TakeIf(std::string_view keyword);
  bool TakeLastIf(std::string_view keyword);
  // Throws if any are left.
  void End() const;

 private:
  std::vector<std::string_view> words_;
  size_t next_ = 0;
  std::string form_;
};

}  // namespace vnpu::script
