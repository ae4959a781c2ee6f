#include "client/cc/entries.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <map>
#include <vector>

#include "client/cc/tiling_keys.h"

namespace vnpu::cc {
namespace {

// A parameter as the function's own body can name it.
struct NamedParameter {
  std::string name;
  const char* expansion;  // "..." for a pack.
  Parameter tokens;
};
using NamedParameters = std::vector<NamedParameter>;

// `pattern` for each parameter, with {0} for its name, joined by commas.
std::string Each(const NamedParameters& parameters, std::string_view pattern) {
  std::vector<std::string> parts;
  for (const NamedParameter& parameter : parameters) {
    parts.push_back(fmt::format(fmt::runtime(pattern), parameter.name) + parameter.expansion);
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

class EntryWriter {
 public:
  EntryWriter(const Outline& outline, const EntryOptions& options, Edits& edits)
      : outline_(outline), tokens_(outline.tokens()), options_(options), edits_(edits) {}

  void Run() {
    const std::vector<Kernel> kernels = KernelsIn(outline_);
    for (const Kernel& kernel : kernels) ++definitions_[tokens_[kernel.declaration->name]];
    for (const Declaration& declaration : outline_.declarations()) {
      if (!declaration.DefinesFunction()) continue;
      const std::string_view name = tokens_[declaration.name];
      if (name == "vnpu_tiling_selections") selections_scope_ = declaration.scope;
      if (name.starts_with("aclrtlaunch_") && !declaration.IsTemplate())
        own_launchers_.emplace(name);
      if (IsExportedDeviceFunction(declaration)) WriteDeviceFunction(declaration, !kernels.empty());
    }
    for (const Kernel& kernel : kernels) WriteKernel(kernel);
    if (!symbols_.empty()) edits_.InsertAfter(tokens_.size() - 1, symbols_);
  }

 private:
  bool IsExportedDeviceFunction(const Declaration& declaration) const {
    return outline_.Says(declaration, {"__aicore__"}) && !declaration.IsTemplate() &&
           !outline_.Says(declaration, {"__global__", "static", "inline", "__inline__", "__inline",
                                        "constexpr", "operator"}) &&
           tokens_[declaration.name] != "operator";
  }

  // Gives a name to each one that has none.
  NamedParameters NameParameters(size_t open) {
    NamedParameters named;
    if (open == kNone) return named;
    for (const Parameter& parameter : ParametersAt(tokens_, open)) {
      std::string name(tokens_[parameter.name]);
      if (name.empty()) {
        name =
            fmt::format("vnpu_{}_{}", tokens_[open] == "<" ? "template" : "unnamed", named.size());
        const size_t last = parameter.last;
        edits_.InsertBefore(tokens_[last] == "]" ? tokens_.PartnerOf(last) : last + 1, " " + name);
      }
      named.push_back({name, parameter.is_pack ? "..." : "", parameter});
    }
    return named;
  }

  std::string Handover(const Declaration& function, const NamedParameters& templated,
                       const NamedParameters& parameters, bool lists_keys) const {
    std::string self = tokens_.Join(function.name, function.parameters - 1);
    if (!templated.empty()) self += fmt::format("<{}>", Each(templated, "{0}"));
    const std::string result =
        outline_.Says(function, {"__global__"})
            ? "void"
            : fmt::format("decltype(({})({}))", self, Each(parameters, "{0}"));
    const std::string type =
        fmt::format(" using vnpu_type = {}({});", result, Each(parameters, "decltype({0})"));
    const Variant& variant = options_.variant;
    if (variant.IsFirst()) {
      return type + fmt::format(
                        " if (auto* vnpu_twin = ::vnpu::ascendc::FindTwin<vnpu_type>("
                        "{{{}U, __PRETTY_FUNCTION__}}, {})) return vnpu_twin({});",
                        options_.source_id, lists_keys, Each(parameters, "{0}"));
    }
    return type + fmt::format(
                      " static constexpr ::vnpu::ascendc::FunctionId vnpu_id = {{{}U, "
                      "__PRETTY_FUNCTION__}}; struct vnpu_offer {{ static void Run() {{ "
                      "::vnpu::ascendc::OfferTwin<vnpu_type>(vnpu_id, {{{}, {}, {}U}}, &{}); }} }};"
                      " (void)&::vnpu::ascendc::AtStart<vnpu_offer>::run;",
                      options_.source_id, variant.cube, variant.tiling_key.has_value(),
                      variant.tiling_key.value_or(0), self);
  }

  void WriteDeviceFunction(const Declaration& function, bool beside_kernels) {
    // The vendor links each source's kernels by themselves, so two may define the same function.
    if (beside_kernels) edits_.InsertBefore(function.specifiers, "__attribute__((used)) inline ");
    const bool is_member = function.qualifier != kNone;
    if (options_.source_id != 0 && !is_member) {
      edits_.InsertAfter(function.body,
                         Handover(function, {}, NameParameters(function.parameters), false));
    } else if (options_.variant.IsFirst() &&
               (options_.source_id != 0 || options_.refuses_cube_cores)) {
      edits_.InsertAfter(function.body, " ::vnpu::ascendc::RequireVectorCore(__func__);");
    }
  }

  void WriteKernel(const Kernel& kernel) {
    const Declaration& function = *kernel.declaration;
    const NamedParameters templated = NameParameters(function.template_parameters);
    const NamedParameters parameters = NameParameters(function.parameters);
    std::string entry;
    if (options_.source_id != 0) {
      const bool lists_keys = tokens_.Find(kTilingKey, function.body, function.last) != kNone;
      entry += Handover(function, templated, parameters, lists_keys);
    }
    entry += " if (::vnpu::ascendc::Probing()) {";
    for (const std::string& answer : Answers(kernel, templated, parameters)) {
      entry += fmt::format(" ::vnpu::ascendc::{};", answer);
    }
    entry += " return; }";
    if (options_.workspace_from_end != 0 && options_.workspace_from_end <= parameters.size()) {
      entry += fmt::format(" ::vnpu::ascendc::TakeSystemWorkspace({});",
                           parameters[parameters.size() - options_.workspace_from_end].name);
    }
    for (const auto& [name, expansion, place] : parameters) {
      if (tokens_.Find("__kfc_workspace__", place.first, place.last + 1) == kNone) continue;
      if (options_.workspace_from_end == 0)
        entry += fmt::format(" ::vnpu::ascendc::SplitWorkspace({});", name);
    }
    edits_.InsertAfter(function.body, entry);
    if (HasPlainName(kernel) && !options_.known_kernels.contains(kernel.signature)) {
      edits_.InsertAfter(function.last,
                         Registration(function, parameters) + Launcher(function, parameters));
    }
  }

  std::vector<std::string> Answers(const Kernel& kernel, const NamedParameters& templated,
                                   const NamedParameters& parameters) const {
    std::vector<std::string> answers = {
        fmt::format("DeclareName(\"{}\")", tokens_[kernel.declaration->name])};
    for (size_t i = 0; i < parameters.size(); ++i) {
      const auto& [name, expansion, place] = parameters[i];
      const std::string shown = place.name == kNone ? fmt::format("#{}", i + 1) : name;
      answers.push_back(fmt::format("DeclareParameter(\"{}\", {}{})", shown, name, expansion));
    }
    if (options_.autosync)
      answers.push_back(fmt::format("DeclareAutoSync({})", *options_.autosync));
    if (options_.refuses_cube_cores) answers.emplace_back("DeclareVectorBuild()");
    if (const auto inferred = options_.inferred.find(kernel.signature);
        inferred != options_.inferred.end()) {
      answers.push_back(fmt::format("DeclareInferredCores({})", inferred->second));
    }
    if (!kernel.cores.empty()) answers.push_back(fmt::format("DeclareCores({})", kernel.cores));
    answers.insert(answers.end(), kernel.task_types.begin(), kernel.task_types.end());
    if (!selections_scope_.empty() && !templated.empty()) answers.push_back(Selection(templated));
    return answers;
  }

  // ASCENDC_TPL_SEL may give a kernel type to these template arguments.
  std::string Selection(NamedParameters templated) const {
    for (NamedParameter& parameter : templated) {
      if (tokens_.IsOneOf(parameter.tokens.first, {"typename", "class", "template"})) {
        parameter = {"::vnpu::ascendc::kAnyArgument", ""};
      }
    }
    return fmt::format("DeclareSelection({}vnpu_tiling_selections(), {{{}}})", selections_scope_,
                       Each(templated, "static_cast<::uint64_t>({0})"));
  }

  // A name in a string makes no linker take a kernel from its library, so a symbol stands for it.
  std::string Registration(const Declaration& kernel, const NamedParameters& parameters) {
    const std::string_view name = tokens_[kernel.name];
    std::string code = fmt::format(
        " static const ::vnpu::ascendc::Startup vnpu_kernel_{1} "
        "__attribute__((init_priority(::vnpu::ascendc::kStartupPriority))) ([] {{ "
        "::vnpu::ascendc::RegisterKernel({{\"{0}\", {2}, \"{3}\"}}, "
        "[](auto vnpu_take) -> decltype(vnpu_take({0})) {{ vnpu_take({0}); }}); }});",
        name, kernel.name, outline_.Says(kernel, {"inline"}) && !outline_.Says(kernel, {"static"}),
        Each(parameters, "{0}"));
    if (named_.emplace(name).second) {
      symbols_ += fmt::format(
          " extern \"C\" {{ [[gnu::weak, gnu::visibility(\"default\")]] char "
          "vnpu_kernel_named_{}; }}",
          name);
    }
    return code;
  }

  // The assembler's name leaves the source free to declare aclrtlaunch_NAME in its own way.
  std::string Launcher(const Declaration& kernel, const NamedParameters& parameters) const {
    const std::string name(tokens_[kernel.name]);
    if (definitions_.at(name) > 1 || own_launchers_.contains("aclrtlaunch_" + name)) return "";
    std::string head = fmt::format(
        " inline ::uint32_t vnpu_launch_{}(::uint32_t vnpu_blocks, void* vnpu_stream", name);
    std::string arguments;
    for (const auto& [parameter, expansion, place] : parameters) {
      head += fmt::format(
          ", ::vnpu::ascendc::HostArgument<void({})> vnpu_{}",
          boost::erase_all_copy(tokens_.Join(place.first, place.last), "__kfc_workspace__"),
          parameter);
      arguments += ", vnpu_" + parameter;
    }
    return fmt::format(
        " [[gnu::used, gnu::visibility(\"default\")]]{0}) __asm__(\"aclrtlaunch_{1}\");{0}) {{ "
        "return ::vnpu::ascendc::NamedLauncher(\"{1}\")(vnpu_blocks, vnpu_stream{2}); }}",
        head, name, arguments);
  }

  const Outline& outline_;
  const Tokens& tokens_;
  const EntryOptions& options_;
  Edits& edits_;
  std::map<std::string_view, int> definitions_;  // How many kernels have each name.
  std::set<std::string> own_launchers_;
  std::set<std::string_view> named_;
  std::string symbols_;
  std::string selections_scope_;
};

}  // namespace

bool HasPlainName(const Kernel& kernel) {
  return !kernel.declaration->IsTemplate() && kernel.declaration->qualifier == kNone;
}

void WriteEntries(const Outline& outline, const EntryOptions& options, Edits& edits) {
  EntryWriter(outline, options, edits).Run();
}

}  // namespace vnpu::cc
