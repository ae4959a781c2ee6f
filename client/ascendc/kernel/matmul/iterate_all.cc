// The calls that compute whole products, singly or in batches.
#include <algorithm>

#include "client/ascendc/kernel/kernel_core.h"
#include "client/ascendc/kernel/matmul/describe.h"
#include "client/ascendc/kernel/matmul/dispatch.h"
#include "client/ascendc/kernel/matmul/transfer.h"
#include "vnpu/ascendc/sync.h"

namespace vnpu::ascendc::matmul {
namespace {

void Complete(const Object& object, Completion completion, Line line) {
  if (completion == Completion::kSync) Await(LastRequest(), line);
  if (completion == Completion::kAwaitedLater) ProgressOf(object).awaited.push_back(LastRequest());
}

// Completes a call whose C, if it is in UB, has been staged.
void Deliver(const Object& object, const Place& c, const Target& staged, int64_t elements,
             Completion completion, Line line) {
  if (c.operand.memory != Memory::UB) return Complete(object, completion, line);
  Await(LastRequest(), line);
  CopyToUb(c.operand, staged.data, BytesFor(staged.data.type, elements), line);
  PostHandoff(Event::MTE2_S, line);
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

}  // namespace vnpu::ascendc::matmul
