#include "tests/unit/model/reference.h"

#include <algorithm>
#include <optional>
#include <tuple>
#include <vector>

#include "common/isa/arguments.h"

namespace vnpu::test {
namespace {

using enum Pipe;

constexpr int kCacheLine = 64;
constexpr size_t kCounterLimit = 15;

// A moment is known by the set of all moments up to it, so a union is an edge and its closure.
using Past = std::bitset<512>;

struct Op {
  const Instruction* in = nullptr;
  int client = 0;
  int core = 0;
  size_t number = 0;   // Its place in `ops`, and the bit that stands for its completion.
  Pipe pipe = kNone;   // kNone: the issuer runs it.
  bool piped = false;  // A pipe client issued it.
  Bytes reads;
  Bytes writes;
  std::optional<Past> issued;
  std::optional<Past> started;
  std::optional<Past> done;
  Past inserted;  // What auto-sync or L0C made it, and so its pipe, wait for.
  Bytes results;  // Its fractals of L0C.
  UnitFlag unit_flag = UnitFlag::kOff;

  template <typename T>
  bool Is(Kind kind, T op) const {
    return in->Is(kind, op);
  }
  bool IsSet() const { return Is(Kind::kFlag, SyncOp::kSet); }
  bool IsWait() const { return Is(Kind::kFlag, SyncOp::kWait); }
  bool IsScalar() const { return in->kind == Kind::kScalar; }
  bool IsScalarGm() const { return IsScalar() && in->operands[0].memory == Memory::GM; }
  bool IsCached() const { return IsScalarGm() && !in->Has(kUncached); }
  bool IsAtomic() const { return in->kind == Kind::kCopy && !Is(Kind::kCopy, Atomic::kNone); }
  bool IsMeeting() const {
    return Is(Kind::kCounter, CounterOp::kSyncAll) || Is(Kind::kSlot, SlotOp::kSyncAll);
  }
  bool IsBarrier() const {
    return in->kind == Kind::kBarrier || in->kind == Kind::kSlot || IsMeeting();
  }
  // Later work of its pipe starts only once it is done.
  bool Holds() const {
    return IsWait() || IsBarrier() || Is(Kind::kCounter, CounterOp::kWait) ||
           Is(Kind::kMutex, SyncOp::kWait);
  }
  bool HoldsIssuer() const { return pipe == kNone || (pipe == S && Holds()); }
  bool Before(const Past& moment) const { return moment[number]; }
};

Bytes Span(Memory memory, int64_t begin, int64_t size) {
  return ~Bytes() >> (Bytes().size() - size) << (begin + (memory == Memory::GM ? 0 : kDataBytes));
}

// Of a matrix with one band of 16 rows.
Bytes Fractals(const Operand& results, int64_t columns) {
  return Span(Memory::L0C, kLocalBytes + results.offset / 1024, columns / 16);
}

Bytes BytesOf(const Instruction& in, int i) {
  const Operand& operand = in.operands[i];
  const int size = SizeOf(operand.type);
  const auto at = [&](int64_t offset, int64_t bytes) {
    return Span(operand.memory, operand.offset + offset, bytes);
  };
  Bytes bytes;
  if (in.kind == Kind::kScalar) return at(0, size);
  if (in.kind == Kind::kAccess) return at(0, in.count);
  if (in.kind == Kind::kVector && !in.Has(kMasked)) return at(0, in.count * size);
  for (uint32_t repeat = 0; repeat < in.repeat; ++repeat) {
    if (in.kind == Kind::kCopy) bytes |= at(repeat * operand.stride, in.count);
    for (int lane = 0; lane < 64; ++lane) {
      if ((in.mask[0] >> lane & 1) == 0) continue;
      const int64_t block = repeat * operand.stride + lane * size / 32 * operand.block_stride;
      bytes |= at(block * 32 + lane * size % 32, size);
    }
  }
  return bytes;
}

Bytes LineOf(const Op& scalar) {
  return Span(Memory::GM, scalar.in->operands[0].offset / kCacheLine * kCacheLine, kCacheLine);
}

Bytes Visible(const Op& a, const Op& b, const Bytes& bytes) {
  return a.core == b.core ? bytes : bytes & Span(Memory::GM, 0, kDataBytes);
}

Bytes Conflict(const Op& a, const Op& b) {
  if (a.writes.none() && b.writes.none()) return {};
  if (a.IsAtomic() && b.IsAtomic()) return {};
  return Visible(a, b, (a.writes & (b.reads | b.writes)) | (b.writes & a.reads));
}

class Reference {
 public:
  explicit Reference(const Program& program) : program_(program) {
    for (size_t c = 0; c < program.clients.size(); ++c) {
      for (const Instruction& in : program.clients[c].code) Add(static_cast<int>(c), in);
    }
  }

  Verdict Judge() {
    if (!MutexesPairUp()) return {.illegal = true};
    for (bool moved = true; moved;) {
      moved = false;
      for (Op& op : ops_) {
        if (op.done) continue;
        if (!op.issued) moved |= Issue(op);
        if (op.issued && !op.started) moved |= Start(op);
        if (op.started) moved |= Complete(op);
      }
    }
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
  using Ops = std::vector<const Op*>;

  void Add(int client, const Instruction& in) {
    const ClientCode& code = program_.clients[client];
    Op op{.in = &in, .client = client, .core = code.core, .number = ops_.size()};
    op.piped = code.pipe != kNone;
    op.pipe = op.piped ? code.pipe : PipeOf(in);
    if (in.kind == Kind::kCopy || in.kind == Kind::kVector) {
      op.writes = BytesOf(in, 0);
      op.reads = BytesOf(in, 1);
    } else if (in.Is(Kind::kCube, CubeOp::kMmad)) {
      const auto mmad = ArgumentsOf<MmadArguments>(in);
      op.writes = op.results = Fractals(in.operands[0], mmad.n);
      op.unit_flag = mmad.unit_flag;
    } else if (in.kind == Kind::kCube) {
      const auto fixpipe = ArgumentsOf<FixpipeArguments>(in);
      op.writes = Span(Memory::GM, in.operands[0].offset, fixpipe.n);
      op.reads = op.results = Fractals(in.operands[1], fixpipe.n);
      op.unit_flag = fixpipe.unit_flag;
    } else if (in.kind == Kind::kScalar || in.kind == Kind::kAccess) {
      (op.Is(in.kind, AccessOp::kWrite) ? op.writes : op.reads) = BytesOf(in, 0);
    } else if (in.kind == Kind::kSlot && in.operands[1].memory == Memory::UB) {
      op.writes = Span(Memory::UB, in.operands[1].offset, 32);
    }
    ops_.push_back(op);
  }

  Pipe PipeOf(const Instruction& in) const {
    switch (in.kind) {
      case Kind::kFlag:
        return in.Is(Kind::kFlag, SyncOp::kSet) ? SourceOf(in.event) : DestinationOf(in.event);
      case Kind::kCopy:
        return in.operands[0].memory == Memory::GM ? MTE3 : MTE2;
      case Kind::kVector:
        return V;
      case Kind::kCube:
        return in.Is(Kind::kCube, CubeOp::kMmad) ? M : FIX;
      case Kind::kScalar:
      case Kind::kCacheFlush:
        return S;
      case Kind::kCounter:
        return in.Is(Kind::kCounter, CounterOp::kWait) && chip_.name != "950" ? kNone : in.pipe;
      default:
        return in.pipe == ALL ? kNone : in.pipe;
    }
  }

  template <typename Predicate>
  Ops Select(Predicate wanted) const {
    Ops found;
    for (const Op& op : ops_) {
      if (wanted(op)) found.push_back(&op);
    }
    return found;
  }
  // What the client issued before it.
  Ops Earlier(const Op& op) const {
    return Select([&](const Op& o) { return o.client == op.client && o.number < op.number; });
  }
  static size_t PlaceOf(const Op& op, const Ops& ops) {
    return std::ranges::find(ops, &op) - ops.begin();
  }
  // Adds an edge. False if `moment` has not come.
  static bool After(Past& past, const std::optional<Past>& moment) {
    if (moment) past |= *moment;
    return moment.has_value();
  }

  bool AutoSynced(const Op& op) const {
    return program_.autosync && !op.piped && topology_.KindOf(op.core) != CoreKind::kAic;
  }
  bool OrdersItself(const Op& op) const {
    const bool by_chip = chip_.name == "950" || chip_.name == "310b" || chip_.name[0] == 'k';
    return op.pipe == S || (op.pipe == V && (by_chip || AutoSynced(op)));
  }

  bool Issue(Op& op) {
    Past past;
    int queued = 0;
    for (const Op* earlier : Earlier(op)) {
      if (!After(past, earlier->HoldsIssuer() ? earlier->done : earlier->issued)) return false;
      if (earlier->pipe == S && !earlier->started) return false;
      if (earlier->pipe == S) past |= earlier->inserted;
      queued += earlier->pipe == op.pipe && !earlier->done ? 1 : 0;
    }
    if (queued >= program_.queue_depth) return false;
    op.issued = past;
    return true;
  }

  bool Start(Op& op) {
    Past past = *op.issued;
    const bool drains = op.IsBarrier();
    const bool signals =
        op.IsSet() || op.Is(Kind::kCounter, CounterOp::kSet) || op.Is(Kind::kMutex, SyncOp::kSet);
    for (const Op* earlier : Earlier(op)) {
      if (earlier->pipe != op.pipe && !(drains && op.pipe == kNone)) continue;
      if (!earlier->done) return false;
      if (drains && earlier->IsSet() && IsHeld(*earlier)) return false;
      past |= earlier->inserted;
      if (drains || signals || earlier->Holds() || (OrdersItself(op) && !op.Holds())) {
        past |= *earlier->done;
      }
    }
    if (AutoSynced(op) && !InsertFlags(op, past)) return false;
    if (op.results.any() && !FollowL0C(op)) return false;
    op.started = past | op.inserted;
    return true;
  }

  // It, and all that its pipe did before.
  Past UpTo(const Op& op) const {
    Past past = *op.done;
    for (const Op* earlier : Earlier(op)) {
      if (earlier->pipe == op.pipe) past |= *earlier->done;
    }
    return past;
  }

  bool FollowL0C(Op& op) {
    Past past;
    for (const Op* earlier : Earlier(op)) {
      if (op.pipe == M && earlier->pipe == M && earlier->results.count() >= 10 &&
          (earlier->results & op.results).any()) {
        past |= UpTo(*earlier);
      }
    }
    for (size_t bit = 0; op.unit_flag != UnitFlag::kOff && bit < op.results.size(); ++bit) {
      if (!op.results[bit]) continue;
      const Op* flip = flips_[{op.core, bit}];
      const bool raised = flip != nullptr && flip->pipe == M;
      if (raised != (op.pipe == FIX)) return false;
      if (flip != nullptr) past |= UpTo(*flip);
    }
    op.inserted = past;
    return true;
  }

  bool InsertFlags(Op& op, const Past& past) {
    const auto scalar = [](const Op& o) {
      return o.pipe == S && !(o.writes & Span(Memory::GM, 0, kDataBytes)).any();
    };
    const auto other = [](const Op& o) { return o.pipe == V || o.pipe == MTE2 || o.pipe == MTE3; };
    const Ops earlier = Earlier(op);
    Past inserted;
    Past surely_inserted;
    for (const Op* first : earlier) {
      if (!(scalar(op) && other(*first)) && !(other(op) && scalar(*first))) continue;
      if (first->Before(past) || Conflict(op, *first).none()) continue;
      if (!first->done) return false;
      for (const Op* work : earlier) {
        if (work->pipe != first->pipe) continue;
        if (!After(inserted, work->done)) return false;
        if (!IsOverwritten(*first, Conflict(op, *first))) surely_inserted |= *work->done;
      }
    }
    // Whether a conflict with bytes that were since overwritten still gets its flag is left open.
    verdict_.timing_matters |= (inserted | past) != (surely_inserted | past);
    op.inserted = inserted;
    return true;
  }

  bool IsOverwritten(const Op& op, Bytes bytes) const {
    for (const Op& o : ops_) {
      if (o.pipe == op.pipe && o.core == op.core) continue;
      if (o.done && !o.Before(*op.started)) bytes &= ~Visible(op, o, o.writes);
    }
    return bytes.none();
  }

  bool Complete(Op& op) {
    Past past = *op.started;
    if (op.IsWait()) {
      const Ops sets = FlagOps(op, SyncOp::kSet);
      const size_t n = PlaceOf(op, FlagOps(op, SyncOp::kWait));
      if (n >= sets.size() || !After(past, sets[n]->done)) return false;
    } else if (op.IsMeeting()) {
      if (!Meet(op, past)) return false;
    } else if (op.in->kind == Kind::kSlot) {
      Ops& traffic = slots_[SlotOf(op)];
      if (op.Is(Kind::kSlot, SlotOp::kIBSet) != (traffic.size() % 2 == 0)) return false;
      if (!traffic.empty()) past |= *traffic.back()->done;
      traffic.push_back(&op);
    } else if (op.Is(Kind::kCounter, CounterOp::kWait)) {
      const std::optional<Past> signal = Signal(op, PlaceOf(op, Like(op, op.core)));
      if (!After(past, signal)) return false;
    } else if (op.Is(Kind::kMutex, SyncOp::kWait)) {
      const Op* unlock = nullptr;
      for (const Op* earlier : Earlier(op)) {
        if (earlier->in->kind == Kind::kMutex && earlier->in->id == op.in->id) unlock = earlier;
      }
      if (unlock != nullptr && unlock->pipe != op.pipe && !After(past, unlock->done)) return false;
    }
    for (size_t bit = 0; op.unit_flag == UnitFlag::kWaitAndFlip && bit < op.results.size(); ++bit) {
      if (op.results[bit]) flips_[{op.core, bit}] = &op;
    }
    op.done = past.set(op.number);
    return true;
  }

  Ops FlagOps(const Op& op, SyncOp which) const {
    return Select([&](const Op& o) {
      return o.core == op.core && o.Is(Kind::kFlag, which) && o.in->event == op.in->event &&
             o.in->id == op.in->id;
    });
  }
  bool IsHeld(const Op& set) const {
    const size_t n = PlaceOf(set, FlagOps(set, SyncOp::kSet));
    const Ops waits = FlagOps(set, SyncOp::kWait);
    return n > 0 && (n > waits.size() || !waits[n - 1]->done);
  }

  // The same call on a core.
  Ops Like(const Op& op, int core) const {
    return Select([&](const Op& o) {
      return o.core == core && o.Is(op.in->kind, op.in->op) && o.in->id == op.in->id &&
             o.in->mode == op.in->mode && o.in->flags == op.in->flags;
    });
  }

  bool Meet(const Op& op, Past& past) const {
    const size_t round = PlaceOf(op, Like(op, op.core));
    for (int core = 0; core < topology_.cores(); ++core) {
      if (!op.in->Has(kMix) && topology_.KindOf(core) != topology_.KindOf(op.core)) continue;
      const Ops calls = Like(op, core);
      if (round >= calls.size() || !After(past, calls[round]->started)) return false;
    }
    return true;
  }

  int SlotOf(const Op& op) const {
    const int row = program_.blocks * (op.in->Has(kMix) && chip_.split() ? 2 : 1);
    return row * op.in->id + op.in->index;
  }

  // Who must set which id for the counter of `wait` to gain 1. No id is used in two modes.
  std::vector<std::pair<int, int>> Senders(const Op& wait) const {
    const int id = wait.in->id;
    const int cube = topology_.BlockOf(wait.core) * topology_.cores_per_block();
    if (wait.in->mode == 4) {
      if (wait.core == cube) return {{cube + 1 + id / 16, id % 16}};
      return {{cube, id + 16 * (wait.core - cube - 1)}};
    }
    std::vector<std::pair<int, int>> senders;
    for (int core = 0; core < topology_.cores(); ++core) {
      const bool same_kind = topology_.KindOf(core) == topology_.KindOf(wait.core);
      const bool same_block = topology_.BlockOf(core) == topology_.BlockOf(wait.core);
      const bool by_mode[] = {same_kind, same_kind && same_block, !same_kind && same_block};
      if (by_mode[wait.in->mode]) senders.emplace_back(core, id);
    }
    return senders;
  }
  Ops SetsOf(int core, int mode, int id) const {
    return Select([&](const Op& o) {
      return o.core == core && o.Is(Kind::kCounter, CounterOp::kSet) && o.in->id == id &&
             o.in->mode == mode;
    });
  }
  std::optional<Past> Signal(const Op& wait, size_t n) const {
    Past past;
    for (const auto& [core, id] : Senders(wait)) {
      const Ops sets = SetsOf(core, wait.in->mode, id);
      if (n >= sets.size() || !After(past, sets[n]->done)) return std::nullopt;
    }
    return past;
  }

  bool MutexesPairUp() const {
    std::map<std::pair<int, int>, Pipe> locks;
    for (const Op& op : ops_) {
      if (op.in->kind != Kind::kMutex) continue;
      Pipe& holder = locks[{op.core, op.in->id}];
      if (holder != (op.Holds() ? kNone : op.pipe)) return false;
      holder = op.Holds() ? op.pipe : kNone;
    }
    return true;
  }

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

  void FindRaces() {
    for (const Op& a : ops_) {
      for (const Op& b : ops_) {
        if (a.in->site >= b.in->site || Ordered(a, b)) continue;
        const Bytes bytes = Conflict(a, b);
        if (bytes.none()) continue;
        if ((MayPoll(a) && b.pipe == S) || (MayPoll(b) && a.pipe == S)) {
          verdict_.timing_matters = true;
        }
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

  const Program& program_;
  const Chip& chip_ = FindChip(program_.chip);
  const Topology topology_ = program_.topology();
  std::vector<Op> ops_;
  std::map<int, Ops> slots_;  // The calls that have completed, Sets and Waits in turn.
  std::map<std::pair<int, size_t>, const Op*> flips_;  // The last of each core's unit flags.
  Verdict verdict_;
};

}  // namespace

Verdict Judge(const Program& program) { return Reference(program).Judge(); }

}  // namespace vnpu::test
