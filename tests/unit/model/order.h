// The reference model's order: it runs a program, and gives each instruction its past.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "tests/unit/model/op.h"

namespace vnpu::test {

class Order {
 protected:
  using enum Pipe;

  explicit Order(const Program& program) : program_(program) {
    for (size_t c = 0; c < program.clients.size(); ++c) {
      for (const Instruction& in : program.clients[c].code) Add(static_cast<int>(c), in);
    }
  }

  // Until nothing can move.
  void Run() {
    for (bool moved = true; moved;) {
      moved = false;
      for (Op& op : ops_) {
        if (op.done) continue;
        if (!op.issued) moved |= Issue(op);
        if (op.issued && !op.started) moved |= Start(op);
        if (op.started) moved |= Complete(op);
      }
    }
  }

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
    timing_matters_ |= (inserted | past) != (surely_inserted | past);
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

  const Program& program_;
  const Chip& chip_ = FindChip(program_.chip);
  const Topology topology_ = program_.topology();
  std::vector<Op> ops_;
  std::map<int, Ops> slots_;  // The calls that have completed, Sets and Waits in turn.
  std::map<std::pair<int, size_t>, const Op*> flips_;  // The last of each core's unit flags.
  bool timing_matters_ = false;                        // Auto-sync's flags depend on the schedule.
};

}  // namespace vnpu::test
