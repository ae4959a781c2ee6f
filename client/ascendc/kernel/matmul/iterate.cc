// The calls that compute a product tile by tile.
#include "client/ascendc/kernel/kernel_core.h"
#include "client/ascendc/kernel/matmul/describe.h"
#include "client/ascendc/kernel/matmul/dispatch.h"
#include "client/ascendc/kernel/matmul/transfer.h"
#include "vnpu/ascendc/sync.h"

namespace vnpu::ascendc::matmul {
namespace {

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

}  // namespace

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

void Object::WaitGetTensorC(Line line) const {
  if (HandsOver()) PostHandoff(Event::MTE2_V, line);
}

}  // namespace vnpu::ascendc::matmul
