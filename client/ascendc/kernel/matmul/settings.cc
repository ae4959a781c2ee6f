// The setters of a Matmul object.
#include <fmt/core.h>

#include <utility>

#include "client/ascendc/kernel/kernel_core.h"
#include "client/ascendc/kernel/matmul/session.h"
#include "client/ascendc/kernel/matmul/transfer.h"
#include "vnpu/ascendc/matmul/object.h"

namespace vnpu::ascendc::matmul {

void Object::Init(const TCubeTiling* plan, AscendC::TPipe* /*pipe*/, Line line) {
  constexpr int kAtlasA2 = 2201;
  if (Architecture() != kAtlasA2) {
    NotImplemented(fmt::format("Matmul on chip {}", KernelCore::Current().chip().name), line);
  }
  TCubeTiling& kept = settings_.plan;
  kept = plan != nullptr ? *plan : TCubeTiling();
  const MatmulApiStaticTiling& fixed = traits_->constants;
  const std::pair<int32_t&, int32_t> constants[] = {{kept.M, fixed.M},
                                                    {kept.N, fixed.N},
                                                    {kept.Ka, fixed.Ka},
                                                    {kept.Kb, fixed.Kb},
                                                    {kept.singleCoreM, fixed.singleCoreM},
                                                    {kept.singleCoreN, fixed.singleCoreN},
                                                    {kept.singleCoreK, fixed.singleCoreK},
                                                    {kept.baseM, fixed.baseM},
                                                    {kept.baseN, fixed.baseN},
                                                    {kept.baseK, fixed.baseK},
                                                    {kept.stepM, fixed.stepM},
                                                    {kept.stepN, fixed.stepN},
                                                    {kept.isBias, fixed.isBias},
                                                    {kept.iterateOrder, fixed.iterateOrder}};
  for (const auto& [field, constant] : constants) {
    if (constant >= 0) field = constant;
  }
  if (kept.M == 0) SetOrgShape(kept.singleCoreM, kept.singleCoreN, kept.singleCoreK);
  if (fixed.cfg.scheduleType == ScheduleType::OUTER_PRODUCT &&
      fixed.cfg.iterateOrder != IterateOrder::UNDEF) {
    kept.iterateOrder = static_cast<int32_t>(fixed.cfg.iterateOrder);
  }
  settings_.c_stride = 0;
  CurrentSession().progress.erase(this);
  Rewind();
}

void Object::SetOrgShape(int m, int n, int ka, int kb, int c_stride) {
  TCubeTiling& plan = settings_.plan;
  plan.M = m;
  plan.N = n;
  plan.Ka = ka;
  plan.Kb = kb;
  settings_.c_stride = c_stride;
}

void Object::SetTail(int m, int n, int k) {
  TCubeTiling& plan = settings_.plan;
  if (m != -1) plan.singleCoreM = m;
  if (n != -1) plan.singleCoreN = n;
  if (k != -1) plan.singleCoreK = k;
  Rewind();
}

void Object::SetQuantScalar(uint64_t scale) {
  settings_.scale = scale;
  settings_.has_scale = true;
  settings_.scales = {};
}

void Object::SetHF32(bool enable, int32_t rounding, Line line) {
  if (enable && rounding != 0)
    NotImplemented("Matmul's SetHF32 with a transMode other than 0", line);
  settings_.hf32 = enable;
}

// Where the cube core finds an operand that a vector core gave. `owner` stands for its role.
Operand Object::Reachable(const Place& place, const void* owner, Line line) const {
  if (place.operand.memory == Memory::GM || Skips(line)) return place.operand;
  if (!HandsOver()) {
    if (place.operand.memory == Memory::UB)
      NotImplemented("an operand in UB for a Matmul that the cube core calls", line);
    return place.operand;
  }
  if (place.operand.memory == Memory::L1) return InSharedL1(place.operand, line);
  Operand room = CurrentSession().Stage(owner, place.bytes, line);
  room.type = place.operand.type;
  CopyFromUb(room, place, line);
  return room;
}

void Object::SetInput(Side side, const Place& place, bool transposed, Line line) {
  Input& input = settings_.inputs[static_cast<int>(side)];
  input = {.place = place,
           .given = true,
           .transposed = transposed,
           .local = place.operand.memory != Memory::GM};
  input.place.operand = Reachable(place, &input, line);
  Rewind();
}

void Object::SetScalarInput(Side side, uint64_t bits) {
  settings_.inputs[static_cast<int>(side)] = {.given = true, .scalar = bits};
  Rewind();
}

void Object::SetBiasAt(const Place& place, Line line) {
  settings_.bias = Reachable(place, &settings_.bias, line);
}

void Object::SetScalesAt(const Place& place, Line line) {
  settings_.scales = Reachable(place, &settings_.scales, line);
}

}  // namespace vnpu::ascendc::matmul
