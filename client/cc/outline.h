// The declarations of a preprocessed source, found by its brackets and a few keywords.
#pragma once

#include <cstddef>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "client/cc/tokens.h"

namespace vnpu::cc {

// One at namespace scope. Its numbers are those of tokens.
struct Declaration {
  size_t first = 0;
  size_t last = 0;
  size_t specifiers = 0;               // The first after `template <>` and `extern "C"`.
  size_t template_parameters = kNone;  // The `<`.
  size_t name = kNone;
  size_t qualifier = kNone;   // The B of `A::B<T>::name`.
  size_t parameters = kNone;  // The `(` of a function.
  size_t body = kNone;        // The `{` of a function or class.
  std::string scope;          // The named namespaces around it, as "::a::b::".

  bool DefinesFunction() const { return parameters != kNone && body != kNone; }
  bool IsTemplate() const { return template_parameters != kNone; }
};

using FileFilter = std::function<bool(const std::string& file)>;

// Covers the user's own files, and leaves out our headers and the system's.
class Outline {
 public:
  // `text` must outlive it. Without a filter, all of the text is the user's.
  explicit Outline(std::string_view text, const FileFilter& is_users = {});

  const Tokens& tokens() const { return tokens_; }
  const std::vector<Declaration>& declarations() const { return declarations_; }
  const std::set<std::string>& files() const { return files_; }
  bool IsUsers(size_t token) const { return is_users_[token]; }
  // The user's tokens that are spelt `word`.
  std::vector<size_t> Uses(std::string_view word) const;
  // Whether one of `words` stands before the declaration's name.
  bool Says(const Declaration& declaration, std::initializer_list<std::string_view> words) const;

 private:
  void MarkUsersTokens(const FileFilter& is_users);
  void FindDeclarations();

  Tokens tokens_;
  std::vector<bool> is_users_;
  std::set<std::string> files_;
  std::vector<Declaration> declarations_;
};

// One of a function's or a template's.
struct Parameter {
  size_t first;
  size_t last;  // Without a default value.
  size_t name;  // kNone if it has none.
  bool is_pack;
};

// `open` is the `(` or `<` of the list.
std::vector<Parameter> ParametersAt(const Tokens& tokens, size_t open);

}  // namespace vnpu::cc
