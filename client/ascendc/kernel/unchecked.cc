#include "client/ascendc/kernel/unchecked.h"

#include <fmt/core.h>

#include <optional>

#include "vnpu/ascendc/branch_notes.h"

namespace vnpu::ascendc {
namespace {

struct KeyTests {
  std::optional<Line> first;
  uint64_t key = 0;
  bool matched = false;
};

// Code for the kind of core that the launch lacks.
struct AbsentCode {
  std::optional<Line> line;
  bool always_needed = false;
};

bool LaunchLacks(const KernelCore& core, bool cube) {
  return core.chip().split() &&
         core.launch().cores.type == (cube ? KernelType::kAiv : KernelType::kAic);
}

void WarnOfKey(KernelCore& core, const KeyTests& tests) {
  core.Warn({FindingKind::kUnchecked,
             fmt::format("no branch is for tiling key {}, and the launch wrote nothing", tests.key),
             "launch under a key that the kernel tests, with ICPU_SET_TILING_KEY or "
             "-DTILING_KEY_VAR=KEY, or add a branch for this one",
             /*void_if_gm_is_written=*/true},
            *tests.first, {});
}

void WarnOfCores(KernelCore& core, const AbsentCode& code) {
  core.Warn({FindingKind::kUnchecked,
             fmt::format("the code for {0} cores never ran, since the launch has none{1}",
                         core.is_cube() ? "vector" : "cube",
                         code.always_needed ? "" : ", and the launch wrote nothing"),
             "give the kernel both kinds of core: make its task type KERNEL_TYPE_MIX_AIC_1_2, or "
             "if it has none, declare it __mix__(1, 2); KernelMode::MIX_MODE serves only a kernel "
             "that states no cores",
             /*void_if_gm_is_written=*/!code.always_needed},
            *code.line, {});
}

}  // namespace

void RecordKeyTest(bool matches, uint64_t key, Line line) {
  KernelCore* core = KernelCore::CurrentOrNull();
  if (core == nullptr) return;
  KeyTests& tests = core->State<KeyTests>();
  if (!tests.first) tests = {line, key};
  tests.matched = tests.matched || matches;
}

void RecordCodeFor(bool cube, bool always_needed, Line line) {
  KernelCore* core = KernelCore::CurrentOrNull();
  if (core == nullptr || !LaunchLacks(*core, cube)) return;
  AbsentCode& code = core->State<AbsentCode>();
  // A branch tells more than the kernel's first line, which comes before it.
  if (always_needed || !code.always_needed) code = {line, always_needed};
}

void WarnOfUncheckedCode(KernelCore& core) {
  if (core.skipped_vector_work) {
    RecordCodeFor(/*cube=*/false, !core.launch().cores.by_tiling_key, *core.skipped_vector_work);
  }
  const KeyTests& tests = core.State<KeyTests>();
  const AbsentCode& code = core.State<AbsentCode>();
  if (tests.first && !tests.matched) {
    WarnOfKey(core, tests);
  } else if (code.line) {
    WarnOfCores(core, code);
  }
}

}  // namespace vnpu::ascendc
