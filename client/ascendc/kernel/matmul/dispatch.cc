#include "client/ascendc/kernel/matmul/dispatch.h"

#include <fmt/core.h>

#include "client/ascendc/kernel/kernel_core.h"
#include "client/ascendc/kernel/matmul/engine.h"
#include "vnpu/ascendc/sync.h"

namespace vnpu::ascendc::matmul {

Progress& ProgressOf(const Object& object) { return CurrentSession().progress[&object]; }

void Issue(const Object& object, const Work& work, Line line, Turn turn) {
  if (KernelCore::Current().is_cube()) return Perform(work, object.traits().callbacks, line);
  CurrentSession().channel->Send({work, object.number, turn}, line);
}

int64_t LastRequest() {
  return KernelCore::Current().is_cube() ? 0 : CurrentSession().channel->last_sent();
}

void Await(int64_t request, Line line) {
  if (KernelCore::Current().is_cube()) return PostHandoff(Event::FIX_S, line);
  CurrentSession().channel->Await(request, line);
}

Target Writable(Target c, int64_t elements, Line line) {
  const bool on_cube = KernelCore::Current().is_cube();
  if (c.data.memory == Memory::L1 && !on_cube) c.data = InSharedL1(c.data, line);
  if (c.data.memory != Memory::UB) return c;
  if (on_cube) NotImplemented("a C in UB for a Matmul that the cube core calls", line);
  if (c.atomic != Atomic::kNone)
    Fault(FindingKind::kBadArgument, "Matmul: enAtomic needs a C in GM", line);
  Session& session = CurrentSession();
  const DataType type = c.data.type;
  c.data = session.Stage(&session, BytesFor(type, elements), line);
  c.data.type = type;
  return c;
}

const Place& WorkspaceOf(const Object& object, const char* call, Line line) {
  if (IsGiven(object.settings().workspace.operand)) return object.settings().workspace;
  Fault(FindingKind::kBadArgument,
        fmt::format("Matmul: {} keeps its results in a workspace; call SetWorkspace first", call),
        line);
}

void ExpectResult(const Object& object, const Target& at, int64_t elements) {
  Place place;
  place.operand = at.data;
  place.address = at.address;
  place.bytes = BytesFor(at.data.type, elements);
  ProgressOf(object).results.push_back({place, LastRequest()});
}

void RequireKnownOrder(const Object& object, const Product& product, Line line) {
  const TCubeTiling& plan = object.settings().plan;
  if (object.traits().constants.cfg.scheduleType == ScheduleType::OUTER_PRODUCT) {
    NotImplemented("Matmul's single tiles with ScheduleType::OUTER_PRODUCT", line);
  }
  if (product.size.m <= product.base.m || product.size.n <= product.base.n) return;
  if ((product.n_first ? plan.stepM : plan.stepN) > 1) {
    NotImplemented(fmt::format("the order of Matmul's tiles with {} above 1",
                               product.n_first ? "stepM" : "stepN"),
                   line);
  }
}

bool Object::HasTwoMasters() const {
  return number >= 0 && traits_->constants.cfg.enableMixDualMaster;
}

bool Object::HandsOver() const {
  return number >= 0 && !HasTwoMasters() && KernelCore::Current().is_vector();
}

bool Object::Skips(Line line) const {
  if (KernelCore::Current().is_cube()) return false;
  if (traits_->cube_only || HasTwoMasters()) return true;
  if (number >= 0 && CurrentSession().channel) return false;
  Fault(FindingKind::kIllegalInstruction,
        "Matmul: a vector core can use an object only in the scope of its REGIST_MATMUL_OBJ", line);
}

}  // namespace vnpu::ascendc::matmul
