#include "client/cc/branch_notes.h"

#include <fmt/format.h>

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "client/cc/core_tests.h"
#include "client/cc/tiling_keys.h"

namespace vnpu::cc {
namespace {

// TILING_KEY_IS(K) leaves `(vnpu_key_test + KEY == (K))`.
constexpr std::string_view kKeyTest = "vnpu_key_test";

std::string CodeNote(CoreKind kind, bool always_needed) {
  return fmt::format("::vnpu::ascendc::NoteCodeFor({}, {})", kind == CoreKind::kAic, always_needed);
}

class BranchNoter {
 public:
  BranchNoter(const Outline& outline, const PreprocessedBranches& preprocessed)
      : outline_(outline), tokens_(outline.tokens()), preprocessed_(preprocessed) {}

  void Run(const InferredCores& inferred, Edits& edits) {
    for (const Kernel& kernel : KernelsIn(outline_)) {
      const Declaration& function = *kernel.declaration;
      if (HasOneForm(function)) bodies_of_one_form_.emplace(function.last, function.body);
      for (const std::string& note : NotesAtEntry(kernel, inferred)) {
        edits.InsertAfter(function.body, fmt::format(" {};", note));
      }
    }
    for (const size_t use : outline_.Uses(kKeyTest)) NoteKeyTest(use);
    for (const size_t use : outline_.Uses(kCoreType)) NoteKindTest(use);
    for (const auto& [open, notes] : notes_) {
      edits.InsertAfter(open, fmt::format("{}; ", fmt::join(notes, ", ")));
    }
  }

 private:
  // Under other keys or template arguments, a kernel may well have other cores.
  bool HasOneForm(const Declaration& kernel) const {
    const auto mentions = [&](std::string_view word) {
      return tokens_.Find(word, kernel.body, kernel.last) != kNone;
    };
    return !kernel.IsTemplate() && !preprocessed_.tests_key && !mentions(kKeyTest) &&
           !mentions(kTilingKey);
  }

  // A function that a kernel calls may also serve kernels with other cores.
  bool IsAlwaysNeeded(size_t token) const {
    const auto body = bodies_of_one_form_.lower_bound(token);
    return body != bodies_of_one_form_.end() && body->second <= token;
  }

  std::vector<std::string> NotesAtEntry(const Kernel& kernel, const InferredCores& inferred) const {
    std::set<CoreKind> kinds;
    const KindsByKernel& own_code = preprocessed_.kinds_with_own_code;
    if (own_code.contains(kernel.signature)) kinds = own_code.at(kernel.signature);
    const bool always_needed = IsAlwaysNeeded(kernel.declaration->body);
    if (always_needed && inferred.contains(kernel.signature)) kinds.insert(CoreKind::kAic);
    std::vector<std::string> notes;
    notes.reserve(kinds.size() + 1);
    for (const CoreKind kind : kinds) notes.push_back(CodeNote(kind, always_needed));
    if (preprocessed_.unknown_key) {
      notes.push_back(
          fmt::format("::vnpu::ascendc::NoteKeyTest(false, {}U)", *preprocessed_.unknown_key));
    }
    return notes;
  }

  // The `(` of the condition around `use`. None if a copy of `use` could not stand in front of
  // that.
  size_t ConditionAround(size_t use) const {
    const size_t branch = IfAround(tokens_, use);
    if (branch == kNone) return branch;
    const size_t open = tokens_.Find("(", branch, use);
    for (size_t i = open; i < tokens_.Skip(open); ++i) {
      if (tokens_[i] == ";" || (tokens_[i] == "." && tokens_[i + 1] == ".")) return kNone;
    }
    return open;
  }

  void NoteKeyTest(size_t use) {
    const size_t open = ConditionAround(use);
    const size_t close = tokens_.Skip(use - 1);
    const size_t equals = tokens_.Find("=", use, close);
    if (open == kNone || equals == kNone) return;
    notes_[open].push_back(fmt::format("::vnpu::ascendc::NoteKeyTest({}, {})",
                                       tokens_.Join(use - 1, close),
                                       tokens_.Join(use, equals - 1)));
  }

  void NoteKindTest(size_t use) {
    const size_t open = ConditionAround(use);
    if (open == kNone) return;
    const KindBranch branch = KindBranchAt(tokens_, use);
    if (branch.left_to) notes_[open].push_back(CodeNote(*branch.left_to, false));
    // Shared code that does something on either kind is content with either.
    if (branch.with_code.size() > 1 && !IsAlwaysNeeded(use)) return;
    for (const CoreKind kind : branch.with_code) {
      notes_[open].push_back(CodeNote(kind, IsAlwaysNeeded(use)));
    }
  }

  const Outline& outline_;
  const Tokens& tokens_;
  const PreprocessedBranches& preprocessed_;
  std::map<size_t, size_t> bodies_of_one_form_;       // The `{` of a kernel, by its `}`.
  std::map<size_t, std::vector<std::string>> notes_;  // By the `(` of their condition.
};

}  // namespace

void NoteBranches(const Outline& outline, const PreprocessedBranches& preprocessed,
                  const InferredCores& inferred, Edits& edits) {
  BranchNoter(outline, preprocessed).Run(inferred, edits);
}

}  // namespace vnpu::cc
