#include "tests/unit/model/generator.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "common/isa/names.h"

namespace vnpu::test {
namespace {

using enum Pipe;

constexpr int kStories = 4;
constexpr int kStoryData = kDataBytes / kStories;
constexpr int kStoryLocal = kLocalBytes / kStories;
constexpr int64_t kSoftSyncOffset = kWorkspaceBytes - 512;

struct Place {
  int core;
  Pipe pipe;
};

// Instructions that no other story's may come between.
using Move = std::vector<std::pair<Place, Instruction>>;

Program RandomSettings(Dice& dice) {
  Program program;
  program.chip = dice.OneOf<const char*>({"a2", "a2", "950", "950", "a3", "310p", "910"});
  if (dice.Percent(3)) program.chip = "kirin-x90";
  const Chip& chip = FindChip(program.chip);
  if (chip.split()) {
    using enum KernelType;
    program.kernel = dice.OneOf<KernelType>({kAiv, kAiv, kAiv, kAic, kMix1To1, kMix1To2, kMix1To2});
  }
  const int most_blocks = program.topology().cores_per_block() > 1 ? 2 : 3;
  program.blocks = 1 + dice.Below(std::min(most_blocks, chip.vector_cores));
  if (dice.Percent(5)) program.resident_blocks = 1;
  if (dice.Percent(30)) program.queue_depth = 1 + dice.Below(3);
  program.autosync = dice.Percent(35);
  return program;
}

class Generator {
 public:
  Generator(uint32_t seed, bool pipe_clients) : dice_(seed) {
    const int piped_percent = pipe_clients ? dice_.OneOf<int>({0, 0, 40, 100}) : 0;
    for (int core = 0; core < topology_.cores(); ++core) {
      piped_.push_back(dice_.Percent(piped_percent));
      for (const Pipe pipe : piped_[core] ? PipesOf(core) : std::vector{kNone}) {
        program_.clients.push_back({core, pipe, {}});
      }
    }
  }

  Program Generate() {
    std::vector<std::deque<Move>> stories;
    for (const int count = 1 + dice_.Below(kStories); story_ < count; ++story_) {
      Tell();
      stories.push_back(std::exchange(moves_, {}));
    }
    while (!stories.empty()) {
      const auto story = stories.begin() + dice_.Below(stories.size());
      for (const auto& [place, instruction] : story->front()) CodeAt(place).push_back(instruction);
      story->pop_front();
      if (story->empty()) stories.erase(story);
    }
    for (int slips = dice_.OneOf<int>({0, 0, 1, 1, 2, 5}); slips > 0; --slips) Slip();
    program_.NumberLines();
    return program_;
  }

 private:
  std::vector<Pipe> PipesOf(int core) const {
    std::vector<Pipe> pipes;
    for (const Pipe pipe : kPipes) {
      if (chip_.PipesOf(topology_.KindOf(core)).Has(pipe)) pipes.push_back(pipe);
    }
    return pipes;
  }
  bool IsCube(int core) const { return topology_.KindOf(core) == CoreKind::kAic; }
  std::vector<Instruction>& CodeAt(Place place) {
    return std::ranges::find_if(program_.clients,
                                [&](const ClientCode& client) {
                                  return client.core == place.core &&
                                         (client.pipe == kNone || client.pipe == place.pipe);
                                })
        ->code;
  }
  void Emit(Place place, const Instruction& instruction) {
    moves_.push_back({{place, instruction}});
  }

  void Tell() {
    scalar_gm_ = dice_.Percent(35);
    Place at{dice_.Below(topology_.cores()), kNone};
    if (IsCube(at.core) && chip_.is_a2_or_a3() && dice_.Percent(70)) return TellOfProducts(at.core);
    at.pipe = dice_.OneOf(PipesOf(at.core));
    Touch(at);
    for (int hops = 1 + dice_.Below(4); hops > 0; --hops) {
      Place to{dice_.Percent(65) ? at.core : dice_.Below(topology_.cores()), kNone};
      to.pipe = scalar_gm_ && dice_.Percent(50) ? S : dice_.OneOf(PipesOf(to.core));
      const bool left_to_compiler = program_.autosync && (at.pipe == S || to.pipe == S);
      if (to.core != at.core) {
        HandToCore(at, to);
      } else if (!dice_.Percent(left_to_compiler ? 60 : 4)) {
        HandToPipe(at, to.pipe);
      }
      at = to;
      if (hops == 1 || dice_.Percent(75)) Touch(at);
      if (dice_.Percent(8)) Touch(at);
    }
  }

  // Results that go from M to FIX and back, by flags or by unit flags, either side of the size from
  // which an Mmad needs no barrier.
  void TellOfProducts(int core) {
    using enum UnitFlag;
    const bool by_units = dice_.Percent(60);
    const int fractals = dice_.OneOf<int>({1, 2, 9, 10, 10});
    const int first = Part() * kResultFractals / kStories;
    for (int rounds = 1 + dice_.Below(2); rounds > 0; --rounds) {
      for (int steps = 1 + dice_.Below(3); steps > 0; --steps) {
        const int count = steps > 1 && dice_.Percent(20) ? 1 : fractals;
        Emit({core, M}, Mmad(first, count, !by_units ? kOff : steps > 1 ? kWait : kWaitAndFlip));
        if (steps > 1 && dice_.Percent(count < 10 ? 85 : 10)) Emit({core, M}, Barrier(M));
      }
      if (!by_units) HandToPipe({core, M}, FIX);
      for (int done = 0; done < fractals; done += 5) {
        const Operand to = Gm(story_ * kStoryData);
        const int count = std::min(5, fractals - done);
        if (by_units && dice_.Percent(15)) {
          Emit({core, FIX}, Fixpipe(to, first + done, count, kWait));
          Emit({core, FIX}, Barrier(FIX));
        }
        Emit({core, FIX}, Fixpipe(to, first + done, count, by_units ? kWaitAndFlip : kOff));
        if (done + count < fractals) Emit({core, FIX}, Barrier(FIX));
      }
      if (!by_units) HandToPipe({core, FIX}, M);
    }
  }

  // The story's own part of a memory, or now and then another's.
  int Part() { return dice_.Percent(4) ? dice_.Below(kStories) : story_; }
  Operand SomeGm() { return Gm(Part() * kStoryData + dice_.OneOf<int>({0, 0, 0, 4, 32, 60, 64})); }
  Operand SomeLocal(int core) {
    return Local(Part() * kStoryLocal + dice_.OneOf<int>({0, 0, 0, 32, 64}),
                 IsCube(core) ? Memory::L1 : Memory::UB);
  }

  void Touch(Place at) {
    const AccessOp op = dice_.Percent(55) ? AccessOp::kWrite : AccessOp::kRead;
    if (at.pipe == S) {
      TouchByScalar(at, op);
    } else if (at.pipe == V && dice_.Percent(80)) {
      Emit(at, SomeVector(at.core));
    } else if ((at.pipe == MTE2 || at.pipe == MTE3) && dice_.Percent(80)) {
      Emit(at, SomeCopy(at));
    } else {
      const Operand start = dice_.Percent(50) ? SomeGm() : SomeLocal(at.core);
      Emit(at, Access(at.pipe, op, start, 1 + dice_.Below(64)));
    }
  }

  void TouchByScalar(Place at, AccessOp op) {
    if (!scalar_gm_) return Emit(at, Scalar(op, SomeLocal(at.core)));
    const Operand element = SomeGm();
    Instruction access = Scalar(op, element);
    if (dice_.Percent(10)) access.flags = kUncached;
    Emit(at, access);
    if (dice_.Percent(60)) Emit(at, Flush(dice_.Percent(70) ? element : Operand()));
  }

  Instruction SomeVector(int core) {
    const Operand to = SomeLocal(core);
    Instruction vector = Abs(to, SomeLocal(core), 1 + dice_.Below(24));
    if (dice_.Percent(50)) return vector;
    vector.flags = kMasked;
    vector.count = 0;
    vector.repeat = 1 + dice_.Below(2);
    vector.mask[0] = dice_.OneOf<uint64_t>({0x5555, 0xaaaa, 0x1, 0xff00, 0x80ff01, 0xfffffe});
    for (const int i : {0, 1}) {
      vector.operands[i].stride = 5 + dice_.Below(2);
      vector.operands[i].block_stride = 1 + dice_.Below(2);
    }
    return vector;
  }

  Instruction SomeCopy(Place at) {
    Operand gm = SomeGm();
    Operand local = SomeLocal(at.core);
    const bool strided = dice_.Percent(40);
    const int bytes = 4 * (1 + dice_.Below(strided ? 4 : 16));
    if (strided) {
      gm.stride = bytes + 4 * dice_.Below(3);
      local.stride = 32 * (1 + dice_.Below(2));
    }
    const Atomic atomic = dice_.Percent(35) ? Atomic::kAdd : Atomic::kNone;
    Instruction copy = at.pipe == MTE2 ? Copy(local, gm, bytes) : Copy(gm, local, bytes, atomic);
    if (strided) copy.repeat = 2 + dice_.Below(2);
    return copy;
  }

  int FlagId() { return dice_.Percent(85) ? story_ : 0; }

  void HandToPipe(Place from, Pipe to) {
    const Place target{from.core, to};
    const bool whole_core = !piped_[from.core];
    if (whole_core && dice_.Percent(8)) return Emit(from, Barrier(ALL));
    if (whole_core && chip_.Has(Feature::kMutex) && dice_.Percent(35)) {
      const int id = dice_.Below(2);
      moves_.push_back({{from, Lock(from.pipe, id)}, {from, Unlock(from.pipe, id)}});
      moves_.push_back({{target, Lock(to, id)}, {target, Unlock(to, id)}});
    } else if (from.pipe == to && dice_.Percent(80)) {
      if (to != S) Emit(from, Barrier(to));
    } else if (const auto event = EventBetween(from.pipe, to); event && dice_.Percent(85)) {
      const int id = FlagId();
      const bool waits_first = to != S && dice_.Percent(10);
      if (waits_first) Emit(target, WaitFlag(*event, id));
      Emit(from, SetFlag(*event, id));
      if (!waits_first) Emit(target, WaitFlag(*event, id));
    } else {
      const Pipe via = from.pipe == MTE2 || to == MTE2 ? dice_.OneOf(PipesOf(from.core)) : MTE2;
      HandToPipe(from, via);
      HandToPipe({from.core, via}, to);
    }
  }

  void HandToCore(Place from, Place to) {
    if (program_.resident_blocks != 0) return;
    const bool whole_cores = std::ranges::count(piped_, true) == 0;
    const bool vectors = !IsCube(from.core) && !IsCube(to.core);
    const bool mixed = topology_.cores_per_block() > 1;
    if (whole_cores && chip_.Has(Feature::kHardSyncAll) && dice_.Percent(20)) {
      const bool all = IsCube(from.core) != IsCube(to.core) || (mixed && dice_.Percent(30));
      Meet(SyncAll(all ? kMix : 0),
           [&](int core) { return all || IsCube(core) == IsCube(to.core); });
    } else if (whole_cores && vectors && !mixed && dice_.Percent(15)) {
      Meet(SoftSyncAll(kSoftSyncOffset), [](int) { return true; });
    } else if (vectors && (!chip_.Has(Feature::kCrossCoreFlags) || dice_.Percent(50))) {
      const int block = dice_.Percent(80) ? topology_.BlockOf(from.core) : 0;
      for (auto [place, call] : {std::pair(from, IBSet(block, story_, mixed ? kMix : 0)),
                                 std::pair(to, IBWait(block, story_, mixed ? kMix : 0))}) {
        if (dice_.Percent(20)) call.operands[1] = SomeLocal(place.core);
        Emit(place, call);
      }
    } else {
      Signal(from, to);
    }
  }

  template <typename Predicate>
  void Meet(const Instruction& call, Predicate takes_part) {
    Move& move = moves_.emplace_back();
    for (int core = 0; core < topology_.cores(); ++core) {
      if (takes_part(core)) move.push_back({{core, S}, call});
    }
  }

  // Each use takes an id of its own, since nothing orders the Sets of two pipes on one id.
  void Signal(Place from, Place to) {
    if (next_counter_ == 16) return;
    const int id = next_counter_++;
    const int block = topology_.BlockOf(from.core);
    const bool same_block = block == topology_.BlockOf(to.core);
    const bool same_kind = IsCube(from.core) == IsCube(to.core);
    if (!same_kind && !same_block) return;
    int mode = same_kind ? (same_block && dice_.Percent(70) ? 1 : 0) : 2;
    if (mode == 2 && chip_.name == "950" && topology_.vectors_per_block() == 2) {
      mode = dice_.OneOf<int>({2, 4, 4});
    }
    if (from.pipe == S && mode != 4) HandToPipe(std::exchange(from, {from.core, MTE2}), MTE2);
    const int vector = IsCube(from.core) ? to.core : from.core;
    const auto id_on = [&](int core) {
      return id + (mode == 4 && IsCube(core) ? 16 * (topology_.IndexOf(vector) % 2) : 0);
    };
    Move sets;
    Move waits;
    for (int core = 0; core < topology_.cores(); ++core) {
      if (mode != 0 && topology_.BlockOf(core) != block) continue;
      if (mode == 4 && core != from.core && core != to.core) continue;
      if (IsCube(core) == IsCube(from.core)) {
        sets.push_back({{core, from.pipe}, CrossSet(mode, from.pipe, id_on(core))});
      }
      if (IsCube(core) == IsCube(to.core)) {
        // Before the 950 only the issuer waits, and a pipe client stands in for it.
        waits.push_back({{core, to.pipe}, CrossWait(mode, to.pipe, id_on(core))});
      }
    }
    const int rounds = id == 0 && dice_.Percent(12) ? 15 + dice_.Below(2) : 1;
    const bool in_turn = dice_.Percent(50);
    for (int i = 0; i < 2 * rounds; ++i) {
      moves_.push_back((in_turn ? i % 2 == 0 : i < rounds) ? sets : waits);
    }
  }

  void Slip() {
    std::vector<Instruction>& code = program_.clients[dice_.Below(program_.clients.size())].code;
    if (code.empty()) return;
    const int at = dice_.Below(code.size());
    const Instruction instruction = code[at];
    const int slip = dice_.Below(10);
    if (instruction.kind == Kind::kMutex && slip < 4) return;
    if (slip > 0) code.erase(code.begin() + at);
    if (slip == 0 || slip > 3) {
      const int to = std::clamp<int>(at - 3 + dice_.Below(7), 0, static_cast<int>(code.size()));
      code.insert(code.begin() + to, instruction);
    }
  }

  Dice dice_;
  Program program_ = RandomSettings(dice_);
  const Chip& chip_ = FindChip(program_.chip);
  const Topology topology_ = program_.topology();
  std::vector<bool> piped_;
  int next_counter_ = 0;

  int story_ = 0;
  bool scalar_gm_ = false;
  std::deque<Move> moves_;
};

}  // namespace

Program RandomProgram(uint32_t seed, bool pipe_clients) {
  return Generator(seed, pipe_clients).Generate();
}

}  // namespace vnpu::test
