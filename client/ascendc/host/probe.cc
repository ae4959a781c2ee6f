#include "client/ascendc/host/probe.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/core.h>

#include <atomic>
#include <optional>
#include <string>
#include <utility>

#include "client/ascendc/kernel/dry_run.h"
#include "client/ascendc/kernel/kernel_core.h"
#include "common/isa/names.h"
#include "vnpu/ascendc/cpu_debug.h"
#include "vnpu/ascendc/entry.h"
#include "vnpu/ascendc/system.h"
#include "vnpu/ascendc/tiling.h"
#include "vnpu/error.h"

uint64_t vnpu_tiling_key = 0;

namespace vnpu::ascendc {
namespace {

// What a kernel says of itself. A later field overrules an earlier one.
struct Probe {
  KernelLaunch& launch;
  std::optional<KernelType> by_inference;
  std::optional<KernelType> by_mode;
  std::optional<KernelType> by_attribute;
  std::optional<KernelType> by_default;
  std::optional<KernelType> by_key;
  bool vector_build = false;
  std::string refusal;
};

thread_local Probe* probe = nullptr;
std::atomic<std::optional<KernelType>> kernel_mode;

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

std::optional<KernelType> TypeOf(int cubes, int vectors) {
  constexpr KernelType kWithCube[] = {KernelType::kAic, KernelType::kMix1To1, KernelType::kMix1To2};
  if (cubes == 0 && vectors == 1) return KernelType::kAiv;
  if (cubes == 1 && vectors >= 0 && vectors <= 2) return kWithCube[vectors];
  RefuseLaunch(
      fmt::format("__mix__({}, {}) is none of (0, 1), (1, 0), (1, 1) and (1, 2)", cubes, vectors));
  return std::nullopt;
}

}  // namespace

CoreChoice ProbeKernel(KernelLaunch& launch) {
  Probe answers{.launch = launch, .by_mode = kernel_mode};
  probe = &answers;
  const absl::Cleanup over = [] { probe = nullptr; };
  DryRun(launch.kernel);
  if (!answers.refusal.empty()) throw InvalidArgument(answers.refusal);

  KernelType type = KernelType::kAiv;
  for (const auto& answer : {answers.by_inference, answers.by_mode, answers.by_attribute,
                             answers.by_default, answers.by_key}) {
    type = answer.value_or(type);
  }
  if (answers.vector_build && type != KernelType::kAiv) {
    throw InvalidArgument(
        "this launch has cube cores, but the kernel was compiled for vector cores alone; state its "
        "cores with __cube__ or __mix__, and give no --cce-aicore-arch that ends in -vec");
  }
  return {type, answers.by_key.has_value()};
}

void RefuseLaunch(std::string reason) { probe->refusal = std::move(reason); }

bool Probing() { return probe != nullptr; }
void DeclareName(const char* name) { probe->launch.name = name; }
void DeclareAutoSync(bool on) { probe->launch.autosync = on; }

void DeclarePointer(const char* name, uintptr_t address) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  probe->launch.parameters.push_back({name, reinterpret_cast<const void*>(address)});
}

void DeclareCores(int cubes, int vectors) { probe->by_attribute = TypeOf(cubes, vectors); }
void DeclareInferredCores(int cubes, int vectors) { probe->by_inference = TypeOf(cubes, vectors); }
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

void SetTilingKey(uint64_t key) { vnpu_tiling_key = key; }

}  // namespace vnpu::ascendc

void AscendC::SetKernelMode(KernelMode mode) {
  vnpu::ascendc::kernel_mode = vnpu::ascendc::TypeOf(mode);
}
