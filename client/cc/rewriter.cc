#include "client/cc/rewriter.h"

#include <algorithm>
#include <set>
#include <vector>

#include "client/cc/core_tests.h"
#include "client/cc/edits.h"
#include "client/cc/launches.h"
#include "client/cc/local_arrays.h"
#include "client/cc/tiling_keys.h"
#include "client/cc/tokens.h"

namespace vnpu::cc {
namespace {

void RemoveKeywords(const Tokens& tokens, Edits& edits) {
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (tokens.IsOneOf(i, {"__global__", "__aicore__", "__kfc_workspace__", "__local_mem__",
                           "__vector__", "__cube__"})) {
      edits.Remove(i);
    } else if (tokens[i] == "__mix__" && tokens[i + 1] == "(") {
      edits.Remove(i, tokens.Skip(i + 1));
      i = tokens.Skip(i + 1);
    } else if (tokens[i] == "[") {
      // `[aicore]` and `[host, aicore]`. No subscript or capture list is followed by a name.
      const size_t word = tokens[i + 1] == "host" && tokens[i + 2] == "," ? i + 3 : i + 1;
      if (tokens[word] == "aicore" && tokens[word + 1] == "]" && tokens.IsWord(word + 2)) {
        edits.Remove(i, word + 1);
      }
    }
  }
}

// The vendor's type holds for the whole source, also above the function that registers it.
void SpreadTilingType(const Outline& outline, Edits& edits) {
  const Tokens& tokens = outline.tokens();
  std::set<std::string> types;
  std::vector<size_t> uses;
  size_t registration = kNone;
  size_t end = 0;
  for (const size_t alias : outline.Uses(kTilingType)) {
    if (tokens[alias - 1] != "using") {
      uses.push_back(alias);
    } else if (const size_t equals = tokens.Skip(alias + 1) + 1;  // Past the attribute.
               alias > end && tokens[equals] == "=") {
      end = std::min(tokens.Find(";", equals, kNone), tokens.size());
      types.insert(tokens.Join(equals + 1, end - 1));
      registration = std::min(registration, alias);
    }
  }
  if (types.size() != 1) return;
  size_t scope_end = registration;
  while (scope_end < tokens.size() && tokens[scope_end] != "}")
    scope_end = tokens.Skip(scope_end) + 1;
  for (const size_t use : uses) {
    if (use < registration || use > scope_end) edits.Replace(use, *types.begin());
  }
}

void DecideAtRunTime(const Tokens& tokens, size_t use, Edits& edits) {
  const size_t branch = IfAround(tokens, use);
  if (branch != kNone && tokens[branch + 1] == "constexpr") edits.Remove(branch + 1);
}

// Our own headers always ask at run time, so their code is alike in every compilation.
void SettleCoreType(const Outline& outline, const std::string& core_type, Edits& edits) {
  const Tokens& tokens = outline.tokens();
  for (const size_t use : outline.Uses(kCoreType)) {
    if (core_type.empty()) {
      DecideAtRunTime(tokens, use, edits);
      continue;
    }
    edits.Replace(use, "vnpu_core_is_" + core_type);
    // `if ASCEND_IS_AIC` leaves the other kind's code uninstantiated.
    constexpr size_t kTokensAfterUse = 7;  // == ::AscendC::AIC)
    if (tokens[use - 3] == "if" && tokens.Skip(use - 2) == use + kTokensAfterUse) {
      edits.InsertAfter(use - 3, " constexpr");
    }
  }
}

}  // namespace

std::string Rewrite(std::string_view source, const RewriteOptions& options) {
  const std::string placed = PlaceLocalArrays(source);
  const Outline outline(placed, options.is_users);
  const Tokens& tokens = outline.tokens();
  Edits edits(tokens);
  RewriteLaunches(tokens, edits);
  WriteEntries(outline, options.entries, edits);
  NoteBranches(outline, options.branches, options.entries.inferred, edits);
  RemoveKeywords(tokens, edits);
  SpreadTilingType(outline, edits);
  SettleCoreType(outline, options.core_type, edits);
  for (const size_t use : outline.Uses(kTilingKey)) DecideAtRunTime(tokens, use, edits);
  // The vendor's bfloat16_t is the compiler's own type, and the system's headers need theirs.
  if (tokens.Find("bfloat16_t", 0, kNone) != kNone) {
    for (const size_t use : outline.Uses("__bf16")) edits.Replace(use, "::bfloat16_t");
  }
  return edits.Apply();
}

}  // namespace vnpu::cc
