// Finds the variant of a function that suits the calling core and the tiling key.
#include <fmt/core.h>

#include <map>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <string>

#include <utility>

#include "client/ascendc/host/probe.h"
#include "client/ascendc/kernel/kernel_core.h"
#include "vnpu/ascendc/entry.h"
#include "vnpu/ascendc/system.h"

namespace vnpu::ascendc {
namespace {

using OptionalKey = std::optional<uint64_t>;
// By tiling key, and by whether it is for cube cores.
using Twins = std::map<std::pair<OptionalKey, bool>, AnyFunction>;

struct TwinRegistry {
  std::shared_mutex mutex;
  std::map<std::pair<uint64_t, std::string>, Twins> functions;
};

TwinRegistry& TheTwins() {
  static TwinRegistry& registry =
      *new TwinRegistry;  // A static object's destructor may still launch.
  return registry;
}

bool OnCubeCore() { return !Probing() && g_coreType == AscendC::AIC; }

}  // namespace

void OfferAnyTwin(FunctionId function, VariantId variant, AnyFunction twin) {
  const std::scoped_lock lock(TheTwins().mutex);
  const OptionalKey key = variant.has_tiling_key ? OptionalKey(variant.tiling_key) : std::nullopt;
  TheTwins().functions[{function.source, function.signature}][{key, variant.cube}] = twin;
}

AnyFunction FindAnyTwin(FunctionId function, bool lists_keys) {
  const std::shared_lock lock(TheTwins().mutex);
  const auto found = TheTwins().functions.find({function.source, function.signature});
  if (found == TheTwins().functions.end()) return nullptr;
  const Twins& twins = found->second;

  OptionalKey key = vnpu_tiling_key;
  if (!twins.contains({key, false}) && !twins.contains({key, true})) {
    const bool has_keys = twins.rbegin()->first.first.has_value();
    if (lists_keys && has_keys && Probing()) {
      RefuseLaunch(fmt::format("the kernel has no code for tiling key {}", vnpu_tiling_key));
    }
    key.reset();
  }
  auto twin = twins.find({key, OnCubeCore()});
  if (twin == twins.end()) twin = twins.find({key, false});
  return twin == twins.end() ? nullptr : twin->second;
}

void RequireVectorCore(const char* function) {
  if (!OnCubeCore()) return;
  KernelCore::Current().Fault(
      FindingKind::kIllegalInstruction,
      fmt::format("a cube core calls {}, which another source compiled for vector cores; define it "
                  "inline in a header, or call it from a function of that source that is no member",
                  function));
}

}  // namespace vnpu::ascendc
