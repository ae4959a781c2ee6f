#include "client/ascendc/host/probe.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/core.h>

#include <atomic>
#include <optional>
#include <string>

#include "client/ascendc/kernel/dry_run.h"
#include "client/ascendc/kernel/kernel_core.h"
#include "common/isa/names.h"
#include "vnpu/ascendc/cpu_debug.h"
#include "vnpu/ascendc/system.h"
#include "vnpu/ascendc/tiling.h"
#include "vnpu/error.h"

namespace vnpu::ascendc {
namespace {

// What a kernel says of itself. A later field overrules an earlier one.
struct Probe {
  std::optional<KernelType> by_attribute;
  std::optional<KernelType> by_default;
  std::optional<KernelType> by_key;
  bool vector_build = false;
  std::string refusal;
};

thread_local Probe* probe = nullptr;
std::atomic<KernelType> kernel_mode = KernelType::kAiv;
std::atomic<uint64_t> current_tiling_key = 0;

KernelType TypeOf(KernelMetaType type) {
  switch (type) {
    case KERNEL_TYPE_AIC_ONLY:
    case KERNEL_TYPE_MIX_AIC_1_0:
      return KernelType::kAic;
    case KERNEL_TYPE_MIX_AIC_1_1:
      return KernelType::kMix1To1;
    case KERNEL_TYPE_MIX_AIC_1_2:
      return KernelType::kMix1To2;
    default:
      return KernelType::kAiv;
  }
}

KernelType TypeOf(KernelMode mode) {
  switch (mode) {
    case KernelMode::MIX_MODE:
      return KernelType::kMix1To2;
    case KernelMode::MIX_AIC_1_1:
      return KernelType::kMix1To1;
    case KernelMode::AIC_MODE:
      return KernelType::kAic;
    default:
      return KernelType::kAiv;
  }
}

}  // namespace

CoreChoice ProbeKernel(const std::function<void()>& kernel) {
  Probe answers;
  probe = &answers;
  const absl::Cleanup over = [] { probe = nullptr; };
  DryRun(kernel);
  if (!answers.refusal.empty()) throw InvalidArgument(answers.refusal);

  const KernelType type = answers.by_key.value_or(
      answers.by_default.value_or(answers.by_attribute.value_or(kernel_mode)));
  if (answers.vector_build && type != KernelType::kAiv) {
    throw InvalidArgument(
        "this kernel has cube cores, and its source picks code for them with macros such as "
        "__DAV_C220_CUBE__; vnpu compiles a source once, so use ASCEND_IS_AIC and ASCEND_IS_AIV");
  }
  return {type, answers.by_key.has_value()};
}

bool Probing() { return probe != nullptr; }

void DeclareCores(int cubes, int vectors) {
  if (cubes == 0 && vectors == 1) {
    probe->by_attribute = KernelType::kAiv;
  } else if (cubes == 1 && vectors >= 0 && vectors <= 2) {
    constexpr KernelType kTypes[] = {KernelType::kAic, KernelType::kMix1To1, KernelType::kMix1To2};
    probe->by_attribute = kTypes[vectors];
  } else {
    probe->refusal =
        fmt::format("__mix__({}, {}) is none of (0, 1), (1, 0), (1, 1) and (1, 2)", cubes, vectors);
  }
}

void DeclareVectorBuild() { probe->vector_build = true; }

void DeclareTaskType(KernelMetaType type, Line line) {
  if (probe != nullptr) {
    probe->by_default = TypeOf(type);
    return;
  }
  const KernelCore& core = KernelCore::Current();
  if (TypeOf(type) != core.launch().cores.type && !core.launch().cores.by_tiling_key) {
    Fault(FindingKind::kIllegalInstruction,
          fmt::format("the kernel asks for {} cores after it was launched on {}; put "
                      "KERNEL_TASK_TYPE_DEFAULT, once, in the __global__ function itself",
                      Name(TypeOf(type)), Name(core.launch().cores.type)),
          line);
  }
}

void DeclareTaskType(bool key_is_chosen, KernelMetaType type, Line /*line*/) {
  if (probe != nullptr && key_is_chosen) probe->by_key = TypeOf(type);
}

void SetTilingKey(uint64_t key) { current_tiling_key = key; }
uint64_t TilingKey() { return current_tiling_key; }

}  // namespace vnpu::ascendc

void AscendC::SetKernelMode(KernelMode mode) {
  vnpu::ascendc::kernel_mode = vnpu::ascendc::TypeOf(mode);
}
