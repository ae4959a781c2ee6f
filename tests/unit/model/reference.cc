#include "tests/unit/model/reference.h"

#include <algorithm>
#include <optional>
#include <tuple>

#include "tests/unit/model/order.h"

namespace vnpu::test {
namespace {

constexpr size_t kCounterLimit = 15;

// The findings that follow from the order.
class Reference : Order {
 public:
  explicit Reference(const Program& program) : Order(program) {}

  Verdict Judge() {
    if (!MutexesPairUp()) return {.illegal = true};
    Run();
    verdict_.timing_matters = timing_matters_;
    verdict_.hangs = !std::ranges::all_of(ops_, [](const Op& op) { return op.done.has_value(); });
    FindContention();
    if (verdict_.hangs) return verdict_;
    FindRaces();
    FindStaleLines();
    FindFlagMisuse();
    FindCounterMisuse();
    return verdict_;
  }

 private:
  static bool Ordered(const Op& a, const Op& b) {
    return a.Before(*b.started) || b.Before(*a.started);
  }

  void FindContention() {
    const Ops calls = Select(
        [](const Op& o) { return o.in->kind == Kind::kSlot && !o.IsMeeting() && o.started; });
    for (const Op* a : calls) {
      for (const Op* b : calls) {
        if (a->client != b->client && a->in->op == b->in->op && SlotOf(*a) == SlotOf(*b) &&
            !Ordered(*a, *b)) {
          verdict_.kinds.insert("slot-contention");
          verdict_.timing_matters = true;
        }
      }
    }
  }

  // Errs towards yes: the cases pin down which reads are polls.
  bool MayPoll(const Op& op) const {
    if (!op.IsScalarGm() || op.reads.none()) return false;
    return op.in->Has(kUncached) || !Select([&](const Op& o) {
                                       return o.core == op.core && o.in->kind == Kind::kCacheFlush;
                                     }).empty();
  }

  // Whether rule 7 may spare the two a race, or order other work by them. Programs write zeros to
  // GM, which changes nothing, except where a slot's value has come along in UB.
  bool MayWaitFor(const Op& read, const Op& write) const {
    if (MayPoll(read) && (write.IsScalarGm() || write.IsAtomic())) return true;
    const bool may_change =
        write.in->kind == Kind::kCopy && write.pipe == MTE3 &&
        std::ranges::any_of(ops_, [&](const Op& o) {
          return o.core == write.core && o.in->kind == Kind::kSlot && o.writes.any();
        });
    return may_change && (MayPoll(read) || (read.in->kind == Kind::kCopy && read.pipe == MTE2));
  }

  void FindRaces() {
    for (const Op& a : ops_) {
      for (const Op& b : ops_) {
        if (a.in->site >= b.in->site || Ordered(a, b)) continue;
        const Bytes bytes = Conflict(a, b);
        if (bytes.none()) continue;
        verdict_.timing_matters |= MayWaitFor(a, b) || MayWaitFor(b, a);
        verdict_.races[{a.in->site, b.in->site}] = bytes;
        verdict_.kinds.insert("race");
        verdict_.line_is_raced |= std::ranges::any_of(ops_, [&](const Op& o) {
          return o.IsCached() && (LineOf(o) & a.writes & b.writes).any();
        });
      }
    }
  }

  // The access that loaded the line that `op` uses, and the flush that drops it, if any.
  std::pair<const Op*, const Op*> StayOf(const Op& op) const {
    const auto line = [](const Op& o) { return o.in->operands[0].offset / kCacheLine; };
    const Op* load = nullptr;
    for (const Op& o : ops_) {
      if (o.client != op.client) continue;
      if (o.IsCached() && line(o) == line(op) && load == nullptr) load = &o;
      if (o.in->kind != Kind::kCacheFlush) continue;
      if (o.in->operands[0].memory != Memory::kNone && line(o) != line(op)) continue;
      if (o.number > op.number) return {load, &o};
      load = nullptr;
    }
    return {load, nullptr};
  }

  void FindStaleLines() {
    for (const Op* op : Select([](const Op& o) { return o.IsCached(); })) {
      const auto [load, flush] = StayOf(*op);
      const Bytes line = LineOf(*op);
      for (const Op& another : ops_) {
        if (another.core == op->core && another.pipe == S) continue;
        if (Conflict(*op, another).any() && !Ordered(*op, another)) continue;
        const bool before_load = another.Before(*load->started);
        const bool after_flush = flush != nullptr && flush->Before(*another.started);
        const bool unflushed =
            (op->writes & another.reads).any() && op->Before(*another.started) && !after_flush;
        const bool outdated =
            (op->reads & another.writes).any() && another.Before(*op->started) && !before_load;
        const bool clobbered =
            op->writes.any() && (line & another.writes).any() && !before_load && !after_flush;
        if (unflushed || outdated || clobbered) verdict_.kinds.insert("stale-cache");
      }
    }
  }

  void FindFlagMisuse() {
    for (const auto& [fractal, flip] : flips_) {
      if (flip != nullptr && flip->pipe == M) verdict_.kinds.insert("unconsumed-flag");
    }
    for (const Op* set : Select([](const Op& o) { return o.IsSet(); })) {
      const size_t n = PlaceOf(*set, FlagOps(*set, SyncOp::kSet));
      const Ops waits = FlagOps(*set, SyncOp::kWait);
      if (n >= waits.size()) verdict_.kinds.insert("unconsumed-flag");
      if (n == 0) continue;
      const bool follows_wait =
          n <= waits.size() &&
          (set->piped ? waits[n - 1]->Before(*set->done) : waits[n - 1]->number < set->number);
      if (!follows_wait) verdict_.kinds.insert("double-set");
    }
  }

  void FindCounterMisuse() {
    std::set<std::tuple<int, int, int>> counters;
    for (const Op* set :
         Select([](const Op& o) { return o.Is(Kind::kCounter, CounterOp::kSet); })) {
      for (int core = 0; core < topology_.cores(); ++core) {
        const bool cube = topology_.KindOf(core) == CoreKind::kAic;
        if (set->in->mode == 1 && cube) continue;
        counters.emplace(core, set->in->mode, set->in->id % 16);
        if (set->in->mode == 4 && cube) counters.emplace(core, 4, set->in->id % 16 + 16);
      }
    }
    for (const auto& [core, mode, id] : counters) {
      const Instruction in = CrossWait(mode, kNone, id);
      const Op wait{.in = &in, .core = core};
      const Ops waits = Like(wait, core);
      for (const auto& [sender, sent_id] : Senders(wait)) {
        if (SetsOf(sender, mode, sent_id).size() > waits.size()) {
          verdict_.kinds.insert("unconsumed-flag");
        }
      }
      for (size_t n = kCounterLimit; const std::optional<Past> signal = Signal(wait, n); ++n) {
        if (n - kCounterLimit >= waits.size() || !waits[n - kCounterLimit]->Before(*signal)) {
          verdict_.kinds.insert("flag-overflow");
        }
      }
    }
  }

  Verdict verdict_;
};

}  // namespace

Verdict Judge(const Program& program) { return Reference(program).Judge(); }

}  // namespace vnpu::test
