#include "client/cc/launches.h"

#include <fmt/core.h>

#include <string>
#include <utility>

namespace vnpu::cc {
namespace {

class LaunchRewriter {
 public:
  LaunchRewriter(const Tokens& tokens, Edits& edits) : tokens_(tokens), edits_(edits) {}

  void Run() {
    for (size_t i = 0; i < tokens_.size(); ++i) {
      if (IsLaunch(i)) Rewrite(i);
    }
  }

 private:
  // Formatters leave `<< <`, which means nothing else either.
  bool IsLaunch(size_t index) const {
    return tokens_[index] == "<<" && tokens_[index + 1] == "<" && tokens_[index - 1] != "operator";
  }

  bool IsName(size_t index) const {
    return tokens_.IsWord(index) &&
           !tokens_.IsOneOf(index, {"return", "else", "do", "if", "while", "for", "switch",
                                    "constexpr", "co_return", "throw"});
  }

  // The `<` that belongs to the `>` at `index`, or kNone.
  size_t TemplateStart(size_t index) const {
    int depth = 0;
    for (size_t i = index; i != kNone && i >= launch_end_; --i) {
      if (tokens_.IsOneOf(i, {";", "(", "[", "{"})) break;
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
        if (!IsName(opener - 1) && !tokens_.IsOneOf(opener - 1, {">", "]"})) return opener;
        i = opener - 1;
      } else if (IsName(i)) {
        const size_t joint = tokens_[i - 1] == "template" ? i - 2 : i - 1;
        if (!tokens_.IsOneOf(joint, {"::", ".", "->"})) return i;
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
    for (size_t i = first; i < tokens_.size() && !IsLaunch(i); i = tokens_.Skip(i) + 1) {
      if (tokens_.IsOneOf(i, {";", ")", "]", "}"})) break;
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
    const size_t close = tokens_.Skip(open);
    for (size_t i = open + 1, first = i; i <= close; i = tokens_.Skip(i) + 1) {
      // Past one of these, a comma need not end an argument, nor an argument be just one.
      if (tokens_[i] == "<" || (tokens_[i] == "." && tokens_[i + 1] == ".")) break;
      if (tokens_[i] != "," && i != close) continue;
      const bool zero = i == first + 1 && tokens_.IsOneOf(first, {"0", "__null"});
      any_zero = any_zero || zero;
      parameters += zero ? "auto, " : fmt::format("auto vnpu_{}, ", first - open);
      arguments += zero ? "0, " : fmt::format("vnpu_{}, ", first - open);
      first = i + 1;
    }
    if (!any_zero) parameters = arguments = "";
    return {parameters + "auto... vnpu_rest", arguments + "vnpu_rest..."};
  }

  void Rewrite(size_t opener) {
    const size_t start = KernelStart(opener - 1);
    if (start == kNone) tokens_.Refuse(opener, "expected a kernel's name before '<<<'");
    const size_t open = ArgumentsStart(opener + 2);
    if (open == kNone) tokens_.Refuse(opener, "expected a block count, '>>>' and '(' after '<<<'");
    const auto [parameters, arguments] = Forwarding(open);
    // The return type lets the launcher ask whether the arguments fit as they are.
    edits_.InsertBefore(
        start, fmt::format(" ::vnpu::ascendc::Launcher([&]({}) -> decltype(void({}({}))) {{ ",
                           parameters, tokens_.Join(start, opener - 1), arguments));
    edits_.Remove(opener, opener + 1);
    edits_.InsertBefore(opener, fmt::format("({}); }}, ", arguments));
    edits_.Remove(open - 3, open - 1);
    edits_.InsertBefore(open, ")");
    launch_end_ = opener + 2;
  }

  const Tokens& tokens_;
  Edits& edits_;
  // Of the latest. No scan goes over that ground again, which keeps time linear.
  size_t launch_end_ = 0;
};

}  // namespace

void RewriteLaunches(const Tokens& tokens, Edits& edits) { LaunchRewriter(tokens, edits).Run(); }

}  // namespace vnpu::cc
