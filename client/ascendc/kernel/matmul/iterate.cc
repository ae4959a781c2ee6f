// The calls of a Matmul object that compute, and those that wait for a result.
#include <fmt/core.h>

#include <algorithm>

#include "client/ascendc/kernel/kernel_core.h"
#include "client/ascendc/kernel/matmul/describe.h"
#include "client/ascendc/kernel/matmul/engine.h"
#include "client/ascendc/kernel/matmul/session.h"
#include "client/ascendc/kernel/matmul/transfer.h"
#include "vnpu/ascendc/matmul/object.h"
#include "vnpu/ascendc/sync.h"

namespace vnpu::ascendc::matmul {
namespace {

using Turn = Request::Turn;

Progress& ProgressOf(const Object& object) { return CurrentSession().progress[&object]; }

// Performs the work on a cube core, and hands it over on a vector core.
void Issue(const Object& object, const Work& work, Line line, Turn turn = Turn::kAlone) {
  if (KernelCore::Current().is_cube()) return Perform(work, object.traits().callbacks, line);
  CurrentSession().channel->Send({work, object.number, turn}, line);
}

// The number of this core's last request; 0 on a cube core, which makes none.
int64_t LastRequest() {
  return KernelCore::Current().is_cube() ? 0 : CurrentSession().channel->last_sent();
}

void Await(int64_t request, Line line) {
  if (KernelCore::Current().is_cube()) return PostHandoff(Event::FIX_S, line);
  CurrentSession().channel->Await(request, line);
}

void Complete(const Object& object, Completion completion, Line line) {
  if (completion == Completion::kSync) Await(LastRequest(), line);
  if (completion == Completion::kAwaitedLater) ProgressOf(object).awaited.push_back(LastRequest());
}

// Where the cube core can write a C that a vector core gave: itself, or room in the staging area.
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

// Completes a call whose C, if it is in UB, has been staged.
void Deliver(const Object& object, const Place& c, const Target& staged, int64_t elements,
             Completion completion, Line line) {
  if (c.operand.memory != Memory::UB) return Complete(object, completion, line);
  Await(LastRequest(), line);
  CopyToUb(c.operand, staged.data, BytesFor(staged.data.type, elements), line);
  PostHandoff(Event::MTE2_S, line);
}

// Tiles that follow each other reveal the order, which the manual gives only for steps of 1.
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

// An asynchronous Iterate computes every tile at once.
void StartTilesInWorkspace(const Object& object, const Product& product, Line line) {
  RequireKnownOrder(object, product, line);
  Target target = TargetOf(object, WorkspaceOf(object, "an asynchronous Iterate", line), 0, line);
  target.sequential = true;
  PostHandoff(Event::MTE2_MTE3, line);  // GetTensorC may still be reading the last results.
  Issue(object, MultiplyAll{product, target}, line);
  ProgressOf(object).results.clear();
  for (int64_t i = 0; i < product.CountTiles(); ++i) {
    const Tile tile = product.TileAt(i);
    if (!product.Computes(tile)) continue;
    ExpectResult(object, target, target.ElementsOf(tile.size));
    target = target.Skipped(target.ElementsOf(tile.size));
  }
}

// With two masters both kinds of core make the call, and meet at the object's two cross-core ids.
void PostDualMasterFlag(const Object& object, CounterOp op, Line line) {
  const bool on_cube = KernelCore::Current().is_cube();
  const bool sets = op == CounterOp::kSet;
  Instruction flag = Instruction::Of(Kind::kCounter, op);
  flag.mode = sets ? 2 : kAnyMode;
  flag.pipe = !sets ? Pipe::S : on_cube ? Pipe::FIX : Pipe::MTE3;
  flag.id = 2 * object.number + (on_cube == sets ? 0 : 1);
  Post(flag, line.ByLibrary());
}

}  // namespace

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

bool Object::NextTile(bool sync, bool accumulate, const Operand& sums, Line line) {
  if (HasTwoMasters())
    Fault(FindingKind::kBadArgument, "Matmul: with enableMixDualMaster, only IterateAll computes",
          line);
  if (Skips(line)) return false;
  const Product product = ProductOf(*this, line);
  Progress& progress = ProgressOf(*this);
  const bool in_workspace = !sync && HandsOver() && traits_->c.memory == Memory::UB;
  // One asynchronous call may stand for all tiles.
  if (in_workspace && progress.results.empty() && next_tile_ < product.CountTiles()) Rewind();
  const bool first = next_tile_ == 0;
  const int64_t tiles = product.CountTiles();
  while (next_tile_ < tiles && !product.Computes(product.TileAt(next_tile_))) ++next_tile_;
  if (next_tile_ == tiles) return false;
  ++next_tile_;
  if (in_workspace) {
    if (accumulate) NotImplemented("an asynchronous Iterate with enPartialSum", line);
    if (first) StartTilesInWorkspace(*this, product, line);
    return true;
  }
  if (IsGiven(sums)) RequireKnownOrder(*this, product, line);
  progress.tile = Multiply{product, product.TileAt(next_tile_ - 1), sums, accumulate};
  if (!HandsOver()) {
    Issue(*this, *progress.tile, line);
  } else if (IsGiven(sums)) {
    NotImplemented("Iterate into the kernel's own L0C from a vector core", line);
  } else {
    if (!accumulate) progress.terms.clear();
    progress.terms.push_back(*progress.tile);
  }
  progress.taken = false;
  return true;
}

void Object::TakeTile(const Place& c, bool sync, uint8_t atomic, bool sequential, Line line) {
  if (Skips(line)) return;
  Progress& progress = ProgressOf(*this);
  if (!sync && HandsOver() && traits_->c.memory == Memory::UB) {
    if (c.operand.memory != Memory::UB)
      NotImplemented("an asynchronous GetTensorC into GM, with a C in UB", line);
    TakeResult(c, line);
    return;
  }
  // After one asynchronous Iterate, each call takes the next tile.
  if (!sync && progress.taken && !NextTile(false, false, {}, line)) progress.tile.reset();
  if (!progress.tile)
    Fault(FindingKind::kBadArgument, "Matmul: GetTensorC has no tile to take; call Iterate first",
          line);
  const auto& [product, tile, sums, accumulate] = *progress.tile;
  if (sequential) RequireKnownOrder(*this, product, line);
  Target target = TargetOf(*this, c, atomic, line);
  target.sequential = sequential;
  Target written = Writable(target, target.ElementsOf(tile.size), line);
  const bool to_ub = c.operand.memory == Memory::UB;
  written.sequential = sequential || to_ub;
  for (const Multiply& term : progress.terms) Issue(*this, term, line, Turn::kHolds);
  Issue(*this, Store{product, tile, written}, line);
  progress.taken = true;
  if (sync || HandsOver()) Await(LastRequest(), line);
  if (!to_ub) return;
  CopyTileToUb(target, written.data, tile, line);
  PostHandoff(Event::MTE2_S, line);
}

uintptr_t Object::TakeResult(const Place& local, Line line) {
  if (Skips(line)) return 0;
  auto& results = ProgressOf(*this).results;
  if (results.empty()) {
    Fault(FindingKind::kBadArgument, "Matmul: no asynchronous call has a result left to take",
          line);
  }
  const auto [place, request] = results.front();
  results.pop_front();
  Await(request, line);
  if (IsGiven(local.operand)) CopyToUb(local.operand, place.operand, place.bytes, line);
  return place.address;
}

void Object::ComputeAll(const Place& c, uint8_t atomic, bool sequential, Completion completion,
                        bool fake, Line line) {
  Rewind();
  if (HasTwoMasters() && c.operand.memory != Memory::GM)
    NotImplemented("enableMixDualMaster with a C that is not in GM", line);
  if (Skips(line)) {
    if (!HasTwoMasters()) return;
    PostDualMasterFlag(*this, CounterOp::kSet, line);
    if (completion == Completion::kSync) PostDualMasterFlag(*this, CounterOp::kWait, line);
    return;
  }
  const Turn turn = traits_->a.shared && traits_->b.shared ? Turn::kShared : Turn::kAlone;
  if (fake) {
    Issue(*this, {}, line, turn);
    return Complete(*this, completion, line);
  }
  const Product product = ProductOf(*this, line);
  if (sequential) RequireKnownOrder(*this, product, line);
  Target target = TargetOf(*this, c, atomic, line);
  target.sequential = sequential;
  const int64_t elements = target.ElementsOf(product.size);
  target = Writable(target, elements, line);
  if (HasTwoMasters()) PostDualMasterFlag(*this, CounterOp::kWait, line);
  Issue(*this, MultiplyAll{product, target}, line, turn);
  if (HasTwoMasters() && completion != Completion::kNeverAwaited)
    PostDualMasterFlag(*this, CounterOp::kSet, line);
  Deliver(*this, c, target, elements, completion, line);
}

void Object::ComputeBatches(const Place& c, Batches batches, uint8_t atomic, bool accumulate,
                            Completion completion, Line line) {
  if (Skips(line)) return;
  if (accumulate) NotImplemented("IterateBatch with enPartialSum", line);
  const TCubeTiling& plan = settings_.plan;
  if (batches.a == 0 && batches.b == 0) batches.a = batches.b = plan.BatchNum;
  const int64_t count = std::max(batches.a, batches.b);
  Target target = TargetOf(*this, c, atomic, line);
  const int64_t elements = count * target.ElementsOf({plan.singleCoreM, plan.singleCoreN});
  target = Writable(target, elements, line);
  for (int64_t i = 0; i < count; ++i) {
    Issue(*this, BatchOf(*this, batches, i, target, c.operand.memory != Memory::GM, line), line);
  }
  Deliver(*this, c, target, elements, completion, line);
}

void Object::ComputeBatchesInWorkspace(const Batches& batches, int64_t loops, Completion completion,
                                       Line line) {
  if (Skips(line)) return;
  const Target target = TargetOf(*this, WorkspaceOf(*this, "IterateNBatch", line), 0, line);
  const int64_t count = std::max(batches.a, batches.b);
  ProgressOf(*this).results.clear();
  for (int64_t first = 0; first < loops * count; first += count) {
    const auto batch = [&](int64_t i) {
      return BatchOf(*this, batches, first + i, target, traits_->c.memory != Memory::GM, line);
    };
    for (int64_t i = 0; i < count; ++i) Issue(*this, batch(i), line);
    ExpectResult(*this, batch(0).target, count * target.ElementsOf(batch(0).product.size));
  }
  Complete(*this, completion, line);
}

void Object::WaitIterateAll(Line line) {
  if (Skips(line)) {
    if (HasTwoMasters()) PostDualMasterFlag(*this, CounterOp::kWait, line);
    return;
  }
  auto& awaited = ProgressOf(*this).awaited;
  if (awaited.empty() && HandsOver()) {
    Fault(FindingKind::kBadArgument,
          "Matmul: WaitIterateAll would never return, as no IterateAll<false> with waitIterateAll "
          "is under way",
          line);
  }
  WaitIterateBatch(line);
}

// The manual also calls it after a synchronous IterateBatch.
void Object::WaitIterateBatch(Line line) {
  if (Skips(line)) return;
  auto& awaited = ProgressOf(*this).awaited;
  if (awaited.empty()) return;
  Await(awaited.front(), line);
  awaited.pop_front();
}

void Object::WaitGetTensorC(Line line) const {
  if (HandsOver()) PostHandoff(Event::MTE2_V, line);
}

}  // namespace vnpu::ascendc::matmul
