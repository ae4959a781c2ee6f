#include "client/cc/source.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "client/cc/core_tests.h"
#include "client/cc/kernels.h"
#include "client/cc/preprocessor.h"
#include "client/cc/rewriter.h"
#include "client/cc/symbols.h"
#include "client/cc/tiling_keys.h"
#include "common/base/file.h"
#include "common/base/text.h"

namespace vnpu::cc {
namespace {

namespace fs = std::filesystem;

// One variant of the source, between the preprocessor and the rewriter.
struct Unit {
  Unit(std::string preprocessed, const RewriteOptions& options)
      : text(std::move(preprocessed)), outline(text, options.is_users), options(options) {}
  Unit(const Unit&) = delete;
  Unit& operator=(const Unit&) = delete;
  ~Unit() = default;

  std::string text;
  Outline outline;
  RewriteOptions options;
};

class SourceCompiler {
 public:
  SourceCompiler(const Invocation& invocation, const Toolchain& toolchain, const fs::path& source)
      : invocation_(invocation),
        toolchain_(toolchain),
        stem_(source.stem()),
        preprocessor_(invocation, toolchain, source) {}

  void Run(const fs::path& output) {
    Plan();
    preprocessor_.WriteDependencies();
    const std::set<std::string> names = ShareOutKernels();
    if (!invocation_.launch_headers.empty()) {
      for (const std::string& name : names) WriteLaunchHeader(invocation_.launch_headers, name);
    }
    if (units_.size() > 1 && invocation_.goal == Goal::kAssembly) {
      throw InvalidArgument("-S cannot show a source that is compiled for several cores or keys");
    }
    // Nothing can clash with the inline functions of a program's only source.
    const bool alone = invocation_.goal == Goal::kLink &&
                       invocation_.Count({Role::kSource, Role::kOtherInput}) == 1;
    const bool merges = invocation_.goal >= Goal::kObject && output != "/dev/null" &&
                        (units_.size() > 1 || (has_kernels_ && !alone));
    std::vector<fs::path> objects;
    for (const Unit& unit : units_) {
      objects.push_back(merges ? folder_.path() / fmt::format("{}.o", objects.size()) : output);
      Compile(unit, objects.back());
    }
    if (merges) MergeVariants(objects, output);
  }

 private:
  bool Defines(std::string_view macro) const { return invocation_.Defines(macro); }

  Unit& Preprocess(const Variant& variant) {
    RewriteOptions options{.is_users = std::bind_front(&Toolchain::IsUsersFile, &toolchain_),
                           .entries = {.variant = variant, .autosync = invocation_.autosync}};
    if (Defines("HAVE_WORKSPACE"))
      options.entries.workspace_from_end = Defines("HAVE_TILING") ? 2 : 1;
    return units_.emplace_back(preprocessor_.Run(variant), options);
  }

  void Plan() {
    if (preprocessor_.SupplyHostTiling(Preprocess({}).outline)) {
      units_.clear();
      Preprocess({});
    }
    PlanCores(units_.front());
    const std::set<uint64_t> keys = TilingKeysToCompile(units_.front().outline);
    const std::optional<std::string> given = invocation_.ValueOf("TILING_KEY_VAR");
    for (const uint64_t key : keys) {
      if (!given) PlanCores(Preprocess({.tiling_key = key}));
    }
    if (keys.empty()) return;
    const std::optional<uint64_t> key = given ? KeyNumberIn(*given) : std::nullopt;
    for (Unit& unit : units_) {
      unit.options.branches.tests_key = true;
      if (key && !keys.contains(*key)) unit.options.branches.unknown_key = key;
    }
  }

  // Settles which cores `unit` is for, and adds a variant for cube cores if it needs one.
  void PlanCores(Unit& unit) {
    EntryOptions& entries = unit.options.entries;
    const bool needs_constant = NeedsCoreWhenCompiled(unit.outline);
    const std::vector<Kernel> kernels = KernelsIn(unit.outline);
    if (invocation_.chip != nullptr && !invocation_.chip->split()) {
      if (needs_constant) unit.options.core_type = "MIX";
    } else if (invocation_.only_core == CoreKind::kAic) {
      unit.options.core_type = "AIC";
      for (const Kernel& kernel : kernels) entries.inferred[kernel.signature] = "1, 0";
    } else if (invocation_.only_core || needs_constant) {
      unit.options.core_type = "AIV";
      entries.refuses_cube_cores = invocation_.only_core || !AddCubeVariant(unit);
    } else {
      entries.inferred = InferCores(unit.outline, unit.outline);
    }
  }

  // Returns false if no code of the source can run on a cube core.
  bool AddCubeVariant(Unit& vector) {
    Unit& cube =
        Preprocess({.cube = true, .tiling_key = vector.options.entries.variant.tiling_key});
    cube.options.core_type = "AIC";
    const InferredCores inferred = InferCores(vector.outline, cube.outline);
    vector.options.entries.inferred = cube.options.entries.inferred = inferred;
    vector.options.branches.kinds_with_own_code = cube.options.branches.kinds_with_own_code =
        KindsWithOwnCode(vector.outline, cube.outline);

    // SetKernelMode, in the CPU route, may give any cores to a kernel that states none.
    const bool mode_may_be_set = Defines("ASCENDC_CPU_DEBUG") || Defines("__CCE_KT_TEST__") ||
                                 !vector.outline.Uses("SetKernelMode").empty();
    const bool has_selections = !vector.outline.Uses("vnpu_tiling_selections").empty();
    const auto may_run_on_cube = [&](const Kernel& kernel) {
      if (has_selections) return true;
      if (kernel.StatesCores()) return !kernel.only_vector_cores;
      return mode_may_be_set || inferred.contains(kernel.signature);
    };
    const std::vector<Kernel> kernels = KernelsIn(cube.outline);
    // A source without kernels serves those of other sources.
    const bool is_library = kernels.empty() && KernelsIn(vector.outline).empty() &&
                            !cube.outline.Uses("__aicore__").empty();
    if (is_library || std::ranges::any_of(kernels, may_run_on_cube)) return true;
    units_.pop_back();
    return false;
  }

  // Each kernel is registered by the first variant that has it. Returns the names to launch by.
  std::set<std::string> ShareOutKernels() {
    size_t source_id = 0;
    for (const Unit& unit : units_)
      source_id = (source_id * 31) + std::hash<std::string>()(unit.text);
    std::set<std::string> signatures;
    std::set<std::string> names;
    for (Unit& unit : units_) {
      if (units_.size() > 1) unit.options.entries.source_id = source_id | 1U;
      unit.options.entries.known_kernels = signatures;
      for (const Kernel& kernel : KernelsIn(unit.outline)) {
        signatures.insert(kernel.signature);
        if (HasPlainName(kernel)) names.emplace(unit.outline.tokens()[kernel.declaration->name]);
      }
    }
    has_kernels_ = !signatures.empty();
    return names;
  }

  void Compile(const Unit& unit, const fs::path& output) const {
    std::string code = Rewrite(unit.text, unit.options);
    // The instrumentation can then tell a null __gm__ pointer from the first byte of UB.
    const auto unused = [&](std::string_view word) { return unit.outline.Uses(word).empty(); };
    if (unused("__ubuf__") && unused("__local_mem__") && unused("GetPhyAddr")) {
      code += "\n__attribute__((used)) static const char vnpu_no_local_pointers = 0;\n";
    }
    const fs::path file = folder_.path() / (stem_ + ".ii");
    WriteFile(file, code);
    const Goal goal = std::min(invocation_.goal, Goal::kObject);
    // What one variant leaves unused, another may use.
    const Command quiet = units_.size() > 1 ? Command{"-Wno-unused"} : Command{};
    cc::Run(toolchain_.Start() + Command{OptionFor(goal), file, "-o", output} + quiet +
            toolchain_.CodeOptions());
  }

  const Invocation& invocation_;
  const Toolchain& toolchain_;
  std::string stem_;
  Preprocessor preprocessor_;
  TemporaryDirectory folder_;
  std::deque<Unit> units_;  // A deque, since an outline points into its unit's text.
  bool has_kernels_ = false;
};

}  // namespace

void CompileSource(const Invocation& invocation, const Toolchain& toolchain, const fs::path& source,
                   const fs::path& output) {
  try {
    SourceCompiler(invocation, toolchain, source).Run(output);
  } catch (const SyntaxError& error) {
    fmt::print(stderr, "{}\n", Printable(error.what()));
    throw StepFailed();
  }
}

}  // namespace vnpu::cc
