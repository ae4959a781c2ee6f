#include "client/cc/kernels.h"

#include <algorithm>
#include <set>
#include <string_view>

#include "client/cc/core_tests.h"

namespace vnpu::cc {
namespace {

// How the names of cube instructions begin, in the C++ API, the built-ins and the C API.
// REGIST_MATMUL_OBJ leaves a name that says whether vector cores take part.
constexpr std::string_view kCubeCalls[] = {"Mmad",          "LoadData",           "Fixpipe",
                                           "load_cbuf_to_", "copy_matrix_cc_to_", "asc_mmad",
                                           "vnpu_matmul_",  "asc_copy_l12",       "asc_copy_l0c"};
// Vector instructions are many, but all need memory in UB and flags for their pipe.
constexpr std::string_view kVectorWords[] = {"VECIN",    "VECOUT",           "VECCALC", "UB",
                                             "__ubuf__", "PIPE_V",           "MTE2_V",  "V_MTE3",
                                             "TBuf",     "vnpu_matmul_mixed"};

std::string CoresByAttribute(const Tokens& tokens, const Declaration& declaration) {
  std::string cores;
  for (size_t i = declaration.first; i < std::min(declaration.body, declaration.last); ++i) {
    if (tokens[i] == "__vector__") cores = "0, 1";
    if (tokens[i] == "__cube__") cores = "1, 0";
    if (tokens[i] != "__mix__") continue;
    const size_t close = tokens.Skip(i + 1);
    if (tokens[i + 1] != "(" || close <= i + 2) {
      tokens.Refuse(i, "expected '(cube cores, vector cores)' after '__mix__'");
    }
    cores = tokens.Join(i + 2, close - 1);
  }
  return cores;
}

bool NamesOnlyVectorCores(std::string_view task_type) {
  return task_type.ends_with("KERNEL_TYPE_AIV_ONLY)") || task_type.ends_with("_MIX_AIV_1_0)");
}

// Those that do something.
std::set<std::string> StatementsOf(const Tokens& tokens, const Declaration& declaration) {
  std::set<std::string> statements;
  if (declaration.body == kNone) return statements;
  for (size_t first = declaration.body + 1, i = first; i < declaration.last; ++i) {
    if (!tokens.IsOneOf(i, {";", "{", "}"})) continue;
    const bool acts = tokens.Find("(", first, i) != kNone || tokens.Find("=", first, i) != kNone;
    if (acts && tokens[i] == ";" &&
        !tokens.IsOneOf(first, {"return", "constexpr", "const", "static", "using", "typedef"})) {
      statements.insert(tokens.Join(first, i));
    }
    first = i + 1;
  }
  return statements;
}

// A user's own name, such as LoadDataToUb, may begin like a cube instruction's.
std::set<std::string_view> CubeCallsIn(const Outline& outline) {
  std::set<std::string_view> calls;
  for (size_t i = 0; i < outline.tokens().size(); ++i) {
    const std::string_view word = outline.tokens()[i];
    if (outline.IsUsers(i) && !word.starts_with("vnpu_")) continue;
    if (std::ranges::any_of(kCubeCalls, [&](auto start) { return word.starts_with(start); }))
      calls.insert(word);
  }
  return calls;
}

// What the code of a kernel shows, in one compilation.
struct Evidence {
  bool cube_calls = false;
  bool vector_words = false;
  std::set<CoreKind> branches;  // The kinds of core that have a branch of their own.
  std::set<std::string> statements;
};

class CodeReader {
 public:
  explicit CodeReader(const Outline& outline)
      : outline_(outline), tokens_(outline.tokens()), cube_calls_(CubeCallsIn(outline)) {
    for (const Declaration& declaration : outline.declarations()) {
      by_name_.emplace(tokens_[declaration.name], &declaration);
    }
    // A member belongs to its class, and not to whoever calls another class's Init.
    for (const Declaration& declaration : outline.declarations()) {
      if (declaration.qualifier == kNone || !by_name_.contains(tokens_[declaration.qualifier]))
        continue;
      by_name_.emplace(tokens_[declaration.qualifier], &declaration);
      members_.insert(&declaration);
    }
  }

  Evidence Read(const Declaration& kernel) const {
    Evidence own = ReadFrom({&kernel}, kernel);
    if (own.cube_calls || own.vector_words || !own.branches.empty() || !TakesAType(kernel))
      return own;
    // An adapter's work is in its template argument, which only the code that leads to it names.
    return ReadFrom(WithCallers(kernel), kernel);
  }

 private:
  bool TakesAType(const Declaration& kernel) const {
    return kernel.IsTemplate() && outline_.Says(kernel, {"typename", "class"});
  }

  std::vector<const Declaration*> WithCallers(const Declaration& kernel) const {
    std::vector<const Declaration*> found = {&kernel};
    std::set<std::string_view> names = {tokens_[kernel.name]};
    std::set<const Declaration*> taken = {&kernel};
    for (size_t before = 0; before != found.size();) {
      before = found.size();
      for (const Declaration& declaration : outline_.declarations()) {
        if (taken.contains(&declaration) || !NamesAny(declaration, names)) continue;
        taken.insert(&declaration);
        found.push_back(&declaration);
        names.insert(
            tokens_[members_.contains(&declaration) ? declaration.qualifier : declaration.name]);
      }
    }
    return found;
  }

  bool NamesAny(const Declaration& declaration, const std::set<std::string_view>& names) const {
    for (size_t i = declaration.first; i <= declaration.last; ++i) {
      if (names.contains(tokens_[i]) && !tokens_.IsOneOf(i - 1, {".", "->"})) return true;
    }
    return false;
  }

  Evidence ReadFrom(std::vector<const Declaration*> pending, const Declaration& kernel) const {
    Evidence evidence;
    std::set<std::string_view> seen = {tokens_[kernel.name]};
    while (!pending.empty()) {
      const Declaration& declaration = *pending.back();
      pending.pop_back();
      if (&declaration != &kernel && outline_.Says(declaration, {"__global__"})) continue;
      evidence.statements.merge(StatementsOf(tokens_, declaration));
      for (size_t i = declaration.first; i <= declaration.last; ++i) {
        if (tokens_[i] == kCoreType) evidence.branches.merge(KindBranchAt(tokens_, i).with_code);
        if (!tokens_.IsWord(i) || tokens_.IsOneOf(i - 1, {".", "->"})) continue;
        if (seen.insert(tokens_[i]).second) Follow(tokens_[i], pending, evidence);
      }
    }
    return evidence;
  }

  void Follow(std::string_view name, std::vector<const Declaration*>& pending,
              Evidence& evidence) const {
    for (auto [entry, end] = by_name_.equal_range(name); entry != end; ++entry) {
      const Declaration* found = entry->second;
      if (!members_.contains(found) || tokens_[found->qualifier] == name) pending.push_back(found);
    }
    evidence.vector_words |= std::ranges::find(kVectorWords, name) != std::end(kVectorWords);
    evidence.cube_calls |= name == "mad" || cube_calls_.contains(name);
  }

  const Outline& outline_;
  const Tokens& tokens_;
  std::set<std::string_view> cube_calls_;
  std::multimap<std::string_view, const Declaration*> by_name_;
  std::set<const Declaration*> members_;  // Those defined outside their class.
};

std::map<std::string, Evidence> EvidenceIn(const Outline& outline) {
  std::map<std::string, Evidence> evidence;
  const CodeReader reader(outline);
  for (const Kernel& kernel : KernelsIn(outline)) {
    if (!kernel.StatesCores()) evidence[kernel.signature] = reader.Read(*kernel.declaration);
  }
  return evidence;
}

bool HasOwnCode(CoreKind kind, const Evidence& own, const Evidence& other) {
  return own.branches.contains(kind) || !std::ranges::includes(other.statements, own.statements);
}

}  // namespace

std::vector<Kernel> KernelsIn(const Outline& outline) {
  const Tokens& tokens = outline.tokens();
  std::vector<Kernel> kernels;
  for (const Declaration& declaration : outline.declarations()) {
    const std::string cores = CoresByAttribute(tokens, declaration);
    if (!declaration.DefinesFunction() || !outline.Says(declaration, {"__global__"})) continue;
    Kernel& kernel = kernels.emplace_back(Kernel{&declaration, declaration.scope, cores});
    kernel.signature += tokens.Join(declaration.name, tokens.Skip(declaration.parameters));
    for (size_t i = declaration.body; i < declaration.last; ++i) {
      if (tokens[i] != "DeclareTaskType" || tokens[i + 1] != "(") continue;
      kernel.task_types.push_back(tokens.Join(i, tokens.Skip(i + 1)));
      i = tokens.Skip(i + 1);
    }
    kernel.only_vector_cores = kernel.StatesCores() && (cores.empty() || cores == "0, 1") &&
                               std::ranges::all_of(kernel.task_types, NamesOnlyVectorCores);
  }
  return kernels;
}

InferredCores InferCores(const Outline& for_vector, const Outline& for_cube) {
  InferredCores inferred;
  const std::map<std::string, Evidence> on_vector = EvidenceIn(for_vector);
  for (const auto& [signature, cube] :
       &for_cube == &for_vector ? on_vector : EvidenceIn(for_cube)) {
    const auto found = on_vector.find(signature);
    if (found == on_vector.end()) {
      inferred[signature] = "1, 0";
      continue;
    }
    const Evidence& vector = found->second;
    if (!cube.cube_calls && !HasOwnCode(CoreKind::kAic, cube, vector)) continue;
    const bool only_cube =
        cube.cube_calls && !vector.vector_words && !HasOwnCode(CoreKind::kAiv, vector, cube);
    inferred[signature] = only_cube ? "1, 0" : "1, 2";
  }
  return inferred;
}

KindsByKernel KindsWithOwnCode(const Outline& for_vector, const Outline& for_cube) {
  std::map<std::string, std::set<std::string>> on_vector;
  for (const Kernel& kernel : KernelsIn(for_vector)) {
    on_vector[kernel.signature] = StatementsOf(for_vector.tokens(), *kernel.declaration);
  }
  KindsByKernel kinds;
  for (const Kernel& kernel : KernelsIn(for_cube)) {
    const std::set<std::string> cube = StatementsOf(for_cube.tokens(), *kernel.declaration);
    const std::set<std::string>& vector = on_vector[kernel.signature];
    if (!std::ranges::includes(vector, cube)) kinds[kernel.signature].insert(CoreKind::kAic);
    if (!std::ranges::includes(cube, vector)) kinds[kernel.signature].insert(CoreKind::kAiv);
  }
  return kinds;
}

}  // namespace vnpu::cc
