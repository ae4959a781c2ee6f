#include "client/cc/rewriter.h"

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "client/cc/local_arrays.h"
#include "client/cc/tokens.h"
#include "vnpu/error.h"

namespace vnpu::cc {
namespace {

constexpr size_t kNone = Tokens::kNone;
// The alias that REGISTER_TILING_DEFAULT declares, and GET_TILING_DATA uses.
constexpr std::string_view kTilingType = "TypeGivenToREGISTER_TILING_DEFAULT";

bool IsOneOf(std::string_view token, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, token) != choices.end();
}

// What the words before a function's name say.
struct Declaration {
  bool global = false;
  std::string cores;          // The arguments of DeclareCores.
  size_t parameters = kNone;  // The `(` of the last list before the body.
};

class Rewriter {
 public:
  Rewriter(std::string_view source, const RewriteOptions& options)
      : source_(source), options_(options), tokens_(source) {}

  std::string Run() {
    for (size_t i = 0; i < tokens_.size(); ++i) {
      if (IsLaunch(i)) {
        RewriteLaunch(i);
      } else if (IsCoreWord(i)) {
        if (i >= declaration_end_) RewriteDeclaration(i);
      } else if (tokens_[i] == "[") {
        RemoveAttribute(i);
      } else if (tokens_[i] == "if" && tokens_[i + 1] == "constexpr") {
        RelaxCondition(i + 2);
      } else if (tokens_[i] == kTilingType) {
        NoteTilingType(i);
      } else if (tokens_[i] == "NamedLauncher" && tokens_[i + 1] == "(") {
        NoteLaunchByName(tokens_[i + 2]);
      }
    }
    SpreadTilingType();
    LinkNamedKernels();
    return Output();
  }

 private:
  struct Edit {
    std::string before;
    bool remove = false;
    std::string after;
  };

  struct Tiling {
    std::set<std::string> types;
    std::vector<size_t> uses;
    size_t first_registration = kNone;
    size_t registration_end = 0;  // Of the latest.
  };

  [[noreturn]] void Refuse(size_t index, std::string_view cause) const {
    throw InvalidArgument(fmt::format("{}: {}", tokens_.PlaceOf(index), cause));
  }

  void Remove(size_t first, size_t last) {
    for (size_t i = first; i <= last; ++i) edits_[i].remove = true;
  }

  // The last token of the bracket that opens at `index`, or else `index` itself.
  size_t Skip(size_t index) const {
    const size_t partner = tokens_.PartnerOf(index);
    return partner != kNone && partner > index ? partner : index;
  }

  // Formatters leave `<< <`, which means nothing else either.
  bool IsLaunch(size_t index) const {
    return tokens_[index] == "<<" && tokens_[index + 1] == "<" && tokens_[index - 1] != "operator";
  }

  bool IsCoreWord(size_t index) const {
    return IsOneOf(tokens_[index], {"__global__", "__vector__", "__cube__", "__mix__"});
  }

  bool IsName(size_t index) const {
    return tokens_.IsWord(index) &&
           !IsOneOf(tokens_[index], {"return", "else", "do", "if", "while", "for", "switch",
                                     "constexpr", "co_return", "throw"});
  }

  // The `<` that belongs to the `>` at `index`, or kNone.
  size_t TemplateStart(size_t index) const {
    int depth = 0;
    for (size_t i = index; i != kNone && i >= launch_end_; --i) {
      if (IsOneOf(tokens_[i], {";", "(", "[", "{"})) break;
      if (tokens_.PartnerOf(i) != kNone) i = tokens_.PartnerOf(i);
      if (tokens_[i] == ">" && tokens_[i + 1] != "=") ++depth;
      if (tokens_[i] == "<" && --depth == 0) return i;
    }
    return kNone;
  }

  // The first token of the expression, such as `a::b<c>` or `table[i].kernel`, that ends at `last`.
  size_t KernelStart(size_t last) const {
    for (size_t i = last; i != kNone && i >= launch_end_;) {
      if (tokens_[i] == ">" || tokens_[i] == "]") {
        const size_t opener = tokens_[i] == ">" ? TemplateStart(i) : tokens_.PartnerOf(i);
        if (opener == kNone) break;
        i = opener - 1;
      } else if (tokens_[i] == ")") {
        const size_t opener = tokens_.PartnerOf(i);
        if (opener == kNone) break;
        if (!IsName(opener - 1) && !IsOneOf(tokens_[opener - 1], {">", "]"})) return opener;
        i = opener - 1;
      } else if (IsName(i)) {
        const size_t joint = tokens_[i - 1] == "template" ? i - 2 : i - 1;
        if (!IsOneOf(tokens_[joint], {"::", ".", "->"})) return i;
        if (tokens_[joint] == "::" && !IsName(joint - 1) && tokens_[joint - 1] != ">") return joint;
        i = joint - 1;
      } else {
        break;
      }
    }
    return kNone;
  }

  // The `(` after `>>>`. The last one counts, since a cast in between may end the same way.
  size_t ArgumentsStart(size_t first) const {
    size_t found = kNone;
    for (size_t i = first; i < tokens_.size() && !IsLaunch(i); i = Skip(i) + 1) {
      if (IsOneOf(tokens_[i], {";", ")", "]", "}"})) break;
      if (tokens_[i] == "(" && i > first + 3 && tokens_[i - 1] == ">" && tokens_[i - 2] == ">" &&
          tokens_[i - 3] == ">") {
        found = i;
      }
    }
    return found;
  }

  // The parameters and arguments of the lambda that calls the kernel. A literal 0 may be a null
  // pointer, which it would cease to be in a variable, so it is repeated in the call.
  std::pair<std::string, std::string> Forwarding(size_t open) const {
    std::string parameters;
    std::string arguments;
    bool any_zero = false;
    const size_t close = Skip(open);
    for (size_t i = open + 1, first = i; i <= close; i = Skip(i) + 1) {
      // Past one of these, a comma need not end an argument, nor an argument be just one.
      if (tokens_[i] == "<" || (tokens_[i] == "." && tokens_[i + 1] == ".")) break;
      if (tokens_[i] != "," && i != close) continue;
      const bool zero = i == first + 1 && IsOneOf(tokens_[first], {"0", "__null"});
      any_zero = any_zero || zero;
      parameters += zero ? "auto, " : fmt::format("auto vnpu_{}, ", first - open);
      arguments += zero ? "0, " : fmt::format("vnpu_{}, ", first - open);
      first = i + 1;
    }
    if (!any_zero) parameters = arguments = "";
    return {parameters + "auto... vnpu_rest", arguments + "vnpu_rest..."};
  }

  void RewriteLaunch(size_t opener) {
    const size_t start = KernelStart(opener - 1);
    if (start == kNone) Refuse(opener, "expected a kernel's name before '<<<'");
    const size_t open = ArgumentsStart(opener + 2);
    if (open == kNone) Refuse(opener, "expected a block count, '>>>' and '(' after '<<<'");
    const auto [parameters, arguments] = Forwarding(open);
    edits_[start].before += fmt::format(" ::vnpu::ascendc::Launcher([&]({}) {{ ", parameters);
    Remove(opener, opener + 1);
    edits_[opener].before += fmt::format("({}); }}, ", arguments);
    Remove(open - 3, open - 1);
    edits_[open].before += ")";
    launch_end_ = opener + 2;
  }

  void RewriteDeclaration(size_t first) {
    Declaration declaration;
    size_t i = first;
    for (; i < tokens_.size() && !IsOneOf(tokens_[i], {";", "{", "}", ")"}); i = Skip(i) + 1) {
      if (IsCoreWord(i)) {
        i = ReadCoreWord(i, declaration);
      } else if (tokens_[i] == "(" && !IsOneOf(tokens_[i - 1], {"__attribute__", "noexcept"})) {
        declaration.parameters = i;
      }
    }
    declaration_end_ = i;
    if (declaration.global && tokens_[i] == "{" && Skip(i) != i) RewriteKernel(declaration, i);
  }

  // Returns its last token.
  size_t ReadCoreWord(size_t index, Declaration& declaration) {
    size_t last = index;
    if (tokens_[index] == "__global__") {
      declaration.global = true;
    } else if (tokens_[index] == "__mix__") {
      last = Skip(index + 1);
      if (tokens_[index + 1] != "(" || last <= index + 2) {
        Refuse(index, "expected '(cube cores, vector cores)' after '__mix__'");
      }
      declaration.cores = tokens_.Join(index + 2, last - 1);
    } else {
      declaration.cores = tokens_[index] == "__cube__" ? "1, 0" : "0, 1";
    }
    Remove(index, last);
    return last;
  }

  void RewriteKernel(const Declaration& declaration, size_t body) {
    const size_t end = Skip(body);
    if (body < kernel_end_) Refuse(body, "a __global__ function cannot be inside another");
    kernel_end_ = end;

    std::vector<std::string> answers;
    if (!declaration.cores.empty()) {
      answers.push_back(fmt::format("DeclareCores({})", declaration.cores));
    }
    if (options_.vector_build) answers.emplace_back("DeclareVectorBuild()");
    for (size_t i = body; i < end; ++i) {
      if (tokens_[i] != "DeclareTaskType" || tokens_[i + 1] != "(") continue;
      answers.push_back(tokens_.Join(i, Skip(i + 1)));
      i = Skip(i + 1);
    }
    std::string& entry = edits_[body].after;
    entry += " if (::vnpu::ascendc::Probing()) {";
    for (const std::string& answer : answers) entry += fmt::format(" ::vnpu::ascendc::{};", answer);
    entry += " return; }";

    // Not for an explicit specialisation or a qualified name.
    const size_t name = declaration.parameters - 1;
    if (!IsName(name) || tokens_[name - 1] == "::") return;
    edits_[end].after += fmt::format(
        " static const bool vnpu_kernel_{1} = ::vnpu::ascendc::RegisterKernel(\"{0}\", "
        "[](auto vnpu_take) -> decltype(vnpu_take({0})) {{ return vnpu_take({0}); }});",
        tokens_[name], name);
    defined_kernels_.insert(tokens_[name]);
  }

  void NoteLaunchByName(std::string_view literal) {
    if (literal.size() < 3 || !literal.starts_with('"')) return;
    const std::string_view name = literal.substr(1, literal.size() - 2);
    const Tokens words(name);
    if (words[0] == name && words.IsWord(0)) wanted_kernels_.insert(name);
  }

  // A name in a string makes no linker take a kernel from its library, so a symbol stands for it.
  void LinkNamedKernels() {
    std::string symbols;
    for (const std::string_view name : defined_kernels_) {
      symbols += fmt::format(
          " extern \"C\" {{ [[gnu::weak, gnu::visibility(\"default\")]] char vnpu_kernel_named_{}; "
          "}}",
          name);
    }
    for (const std::string_view name : wanted_kernels_) {
      if (defined_kernels_.contains(name)) continue;
      symbols += fmt::format(
          " extern \"C\" [[gnu::visibility(\"default\")]] char vnpu_kernel_named_{0};"
          " [[gnu::used]] static char* const vnpu_needs_{0} = &vnpu_kernel_named_{0};",
          name);
    }
    if (!symbols.empty()) edits_[tokens_.size() - 1].after += symbols;
  }

  void NoteTilingType(size_t index) {
    if (tokens_[index - 1] != "using") return tiling_.uses.push_back(index);
    if (index < tiling_.registration_end) return;
    const size_t equals = Skip(index + 1) + 1;  // Past the attribute.
    size_t& end = tiling_.registration_end = equals;
    while (end < tokens_.size() && tokens_[end] != ";") ++end;
    if (tokens_[equals] != "=") return;
    tiling_.types.insert(tokens_.Join(equals + 1, end - 1));
    tiling_.first_registration = std::min(tiling_.first_registration, index);
  }

  // The vendor's type holds for the whole source, also above the function that registers it.
  void SpreadTilingType() {
    if (tiling_.types.size() != 1) return;
    size_t scope_end = tiling_.first_registration;
    while (scope_end < tokens_.size() && tokens_[scope_end] != "}") scope_end = Skip(scope_end) + 1;
    for (const size_t use : tiling_.uses) {
      if (use > tiling_.first_registration && use < scope_end) continue;
      Remove(use, use);
      edits_[use].after += *tiling_.types.begin();
    }
  }

  // `[aicore]` and `[host, aicore]`. No subscript or capture list is followed by a name.
  void RemoveAttribute(size_t open) {
    size_t i = open + 1;
    if (tokens_[i] == "host" && tokens_[i + 1] == ",") i += 2;
    if (tokens_[i] == "aicore" && tokens_[i + 1] == "]" && tokens_.IsWord(i + 2))
      Remove(open, i + 1);
  }

  void RelaxCondition(size_t open) {
    // A condition inside another was seen with it.
    if (open < condition_end_) return;
    condition_end_ = Skip(open);
    for (size_t i = open; i < condition_end_; ++i) {
      if (tokens_[i] == "g_coreType" ||
          (tokens_[i] == "TilingKey" && tokens_[i - 2] == "ascendc")) {
        return Remove(open - 1, open - 1);
      }
    }
  }

  std::string Output() const {
    std::string output;
    size_t copied = 0;
    for (const auto& [index, edit] : edits_) {
      const std::string_view token = tokens_[index];
      output += source_.substr(copied, tokens_.OffsetOf(index) - copied);
      output += edit.before;
      for (const char c : token) output += edit.remove && c != '\n' ? ' ' : c;
      output += edit.after;
      copied = tokens_.OffsetOf(index) + token.size();
    }
    return output.append(source_.substr(copied));
  }

  std::string_view source_;
  RewriteOptions options_;
  Tokens tokens_;
  std::map<size_t, Edit> edits_;  // By token.
  std::set<std::string_view> defined_kernels_;
  std::set<std::string_view> wanted_kernels_;  // By ACLRT_LAUNCH_KERNEL.
  Tiling tiling_;
  // Where the latest of each ends. No scan goes over that ground again, which keeps time linear.
  size_t launch_end_ = 0;
  size_t declaration_end_ = 0;
  size_t kernel_end_ = 0;
  size_t condition_end_ = 0;
};

}  // namespace

std::string Rewrite(std::string_view source, const RewriteOptions& options) {
  return Rewriter(PlaceLocalArrays(source), options).Run();
}

}  // namespace vnpu::cc
