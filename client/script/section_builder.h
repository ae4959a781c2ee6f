#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/script/script.h"

namespace vnpu::script {

// Collects a section's statements, and turns its `for`, `if` and `else` blocks into jumps.
// Throws InvalidArgument with the cause.
class SectionBuilder {
 public:
  SectionBuilder(Section header, int max_nesting);

  // The variables in scope.
  Context context() const { return {variables_, max_nesting_}; }
  // The line of the innermost block that is still open.
  std::optional<uint32_t> open_block() const;

  void Add(const Line& line, Command command);
  // Each takes what follows its keyword, and must be followed by OpenBrace.
  void For(const Line& line, std::string_view header);
  void If(const Line& line, std::string_view condition);
  void Else(const Line& line, std::string_view rest);
  void OpenBrace();
  void CloseBrace(const Line& line);

  // No block may be open.
  Section Finish() { return std::move(section_); }

 private:
  // The positions of the statements that jump to a block's end.
  struct Block {
    uint32_t line = 0;
    std::optional<size_t> loop;
    std::optional<size_t> test;
    std::optional<size_t> skip_else;
  };

  size_t Append(Statement statement);
  void Open(const Block& block);
  void CheckNoBraceIsDue() const;
  void LandHere(std::optional<size_t> jump);

  Section section_;
  int max_nesting_;
  std::vector<std::string> variables_ = {"block", "blocks"};
  std::vector<Block> blocks_;
  bool brace_is_due_ = false;
  std::optional<size_t> test_just_closed_;  // Of the `if` that an `else` may now follow.
};

}  // namespace vnpu::script
