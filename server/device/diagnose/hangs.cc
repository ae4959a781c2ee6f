#include "server/device/diagnose/hangs.h"

#include <array>
#include <map>
#include <tuple>

#include "common/isa/views.h"
#include "server/device/exec/autosync.h"
#include "server/device/exec/barriers.h"
#include "server/device/exec/counters.h"
#include "server/device/exec/l0c_order.h"

namespace vnpu::device {
namespace {

using check::WaitGraph;
using Node = WaitGraph::Node;

class HangFinder {
 public:
  HangFinder(const Machine& machine, bool open, WaitGraph& graph)
      : machine_(machine), open_(open), graph_(graph) {}

  Hangs Run() {
    graph_.Clear();
    anyone_ = graph_.AddAnyOf();
    for (const auto& [number, core] : machine_.cores) AddNodes(*core);
    for (const auto& [number, core] : machine_.cores) AddEdges(*core);
    graph_.Solve();

    Hangs hangs{.anything_can_run = graph_.CanProceed(anyone_)};
    for (const auto& [number, core] : machine_.cores) {
      if (core->queued == 0) continue;
      for (const Pipe pipe : kPipes) {
        if (!graph_.CanProceed(Next(*core, pipe))) hangs.pipes.push_back({number, pipe});
      }
      for (Client* client : core->clients) {
        if (client->active() && !graph_.CanProceed(CanIssue(*core, client))) {
          hangs.clients.push_back(client);
        }
      }
    }
    return hangs;
  }

 private:
  static bool IsBlocked(const Core& core, Pipe pipe) {
    const PipeState& state = core[pipe];
    return !state.queue.empty() &&
           (state.stuck || (!core.runnable && !state.queue.front().call.try_only));
  }

  void AddNodes(const Core& core) {
    if (core.queued == 0) return;
    std::array<Node, check::kLanes>& nodes = next_[core.number];
    for (const Pipe pipe : kPipes) {
      nodes[static_cast<int>(pipe)] = IsBlocked(core, pipe) ? graph_.AddAllOf() : WaitGraph::kFree;
    }
  }

  void AddEdges(const Core& core) {
    for (const Pipe pipe : kPipes) {
      if (!core.has.Has(pipe)) continue;
      const PipeState& state = core[pipe];
      graph_.Need(anyone_, state.idle() ? CanIssue(core, state.client) : Next(core, pipe));
      if (state.stuck) {
        graph_.Need(Next(core, pipe), WaitGraph::kNever);
      } else if (IsBlocked(core, pipe)) {
        AddNeeds(Next(core, pipe), core, state.queue.front());
      }
    }
  }

  // That the pipe's next instruction, if it has one, can complete.
  Node Next(const Core& core, Pipe pipe) const {
    return core.queued == 0 ? WaitGraph::kFree : next_.at(core.number)[static_cast<int>(pipe)];
  }

  Node CanIssue(const Core& core, const Client* client) const {
    if (client == nullptr) return open_ ? WaitGraph::kFree : WaitGraph::kNever;
    if (!client->active()) return WaitGraph::kNever;
    const PipeState* holder = client->holder();
    if (holder == nullptr || (client->awaited != 0 && client->tries_only)) return WaitGraph::kFree;
    return Next(core, core.NameOf(*holder));
  }

  // That the pipe can still come to run an instruction that `matches`.
  template <typename Matches>
  Node CanRun(const Core& core, Pipe pipe, Matches matches) {
    const Node can_issue = CanIssue(core, core[pipe].client);
    if (can_issue == WaitGraph::kFree || HasWork(core[pipe], matches)) return Next(core, pipe);
    const Node both = graph_.AddAllOf();
    graph_.Need(both, can_issue);
    graph_.Need(both, Next(core, pipe));
    return both;
  }

  void AddNeeds(Node node, const Core& core, const Work& work) {
    const Instruction& in = work.instruction;
    if (in.kind == Kind::kFlag) {
      const FlagView wait(in);
      graph_.Need(node, CanRun(core, SourceOf(wait.event()),
                               IsFlag(SyncOp::kSet, wait.event(), wait.event_id())));
    } else if (in.kind == Kind::kBarrier) {
      AddBarrier(node, core, work);
    } else if (in.kind == Kind::kSlot) {
      AddBarrier(node, core, work);
      // Anyone may write to a slot.
      if (BarrierIsClear(core, work)) graph_.Need(node, anyone_);
    } else if (in.Is(Kind::kCounter, CounterOp::kSyncAll)) {
      graph_.Need(node, Rendezvous(core, in));
    } else if (in.kind == Kind::kCounter) {
      const Node any_mode = graph_.AddAnyOf();
      for (const Senders& senders : SourcesOf(machine_, core, in)) {
        graph_.Need(any_mode, AllCanSet(senders));
      }
      graph_.Need(node, any_mode);
    } else if (in.kind == Kind::kMutex) {
      graph_.Need(node, Next(core, work.unlocking_pipe));
    } else if (AwaitedUnit(core, work)) {
      const Pipe partner = work.pipe() == Pipe::M ? Pipe::FIX : Pipe::M;
      graph_.Need(node, CanRun(core, partner, FlipsUnitFlags));
    } else {
      for (const Pipe pipe : kAutoSyncedPipes) {
        if (work.auto_synced.Has(pipe)) graph_.Need(node, Next(core, pipe));
      }
    }
  }

  void AddBarrier(Node node, const Core& core, const Work& work) {
    const auto covers = [&](Pipe pipe) { return pipe == work.pipe() || CoversAllPipes(work); };
    for (const Pipe pipe : kPipes) {
      if (covers(pipe) && pipe != work.pipe()) graph_.Need(node, Next(core, pipe));
    }
    for (const Flag& flag : core.flags) {
      if (flag.sets.size() < 2 || !covers(SourceOf(flag.event))) continue;
      graph_.Need(node, CanRun(core, DestinationOf(flag.event),
                               IsFlag(SyncOp::kWait, flag.event, flag.id)));
    }
  }

  Node Rendezvous(const Core& core, const Instruction& sync_all) {
    const auto [entry, is_new] = rendezvous_.try_emplace({sync_all.Has(kMix), core.kind});
    if (!is_new) return entry->second;
    const Node all = entry->second = graph_.AddAllOf();
    for (const auto& [number, other] : machine_.cores) {
      if (!TakesPart(*other, core, sync_all)) continue;
      const PipeState& issuer = (*other)[Pipe::S];
      if (IsAt(machine_, *other, sync_all)) {
        AddBarrier(all, *other, issuer.queue.front());
      } else if (other->has_issuer || open_) {
        graph_.Need(all, CanIssue(*other, issuer.client));
      } else {
        graph_.Need(all, WaitGraph::kNever);
      }
    }
    return all;
  }

  Node AllCanSet(const Senders& senders) {
    const auto [entry, is_new] = senders_.try_emplace({senders.mode, senders.id, senders.cores[0]});
    if (!is_new) return entry->second;
    const Node all = entry->second = graph_.AddAllOf();
    const auto is_set = [&](const Instruction& in) {
      return in.Is(Kind::kCounter, CounterOp::kSet) && CounterView(in).mode() == senders.mode &&
             CounterView(in).flag_id() == senders.id;
    };
    for (const int number : senders.cores) {
      const Core& sender = *machine_.cores.at(number);
      if (HasUnmatchedSet(sender, senders)) continue;
      const Node any_pipe = graph_.AddAnyOf();
      for (const Pipe pipe : kPipes) {
        if (sender.has.Has(pipe)) graph_.Need(any_pipe, CanRun(sender, pipe, is_set));
      }
      graph_.Need(all, any_pipe);
    }
    return all;
  }

  const Machine& machine_;
  const bool open_;
  WaitGraph& graph_;
  Node anyone_ = WaitGraph::kNever;  // That anything at all can still be issued or run.
  std::map<int, std::array<Node, check::kLanes>> next_;
  std::map<std::pair<bool, CoreKind>, Node> rendezvous_;
  std::map<std::tuple<int, int, int>, Node> senders_;
};

// A shortcut for most blocking calls, which need no graph: nothing waits, or only issuers wait, for
// slots that another issuer can still write.
bool IsPlainlyAlive(const Machine& machine, bool open) {
  bool waits = false;
  bool can_issue = false;
  for (const auto& [number, core] : machine.cores) {
    const PipeState& issuer = (*core)[Pipe::S];
    if (core->queued == 0) {
      can_issue |= issuer.client != nullptr ? issuer.client->active() : open;
      continue;
    }
    waits = true;
    if (core->queued > 1 || issuer.queue.empty()) return false;
    const Work& work = issuer.queue.front();
    if (work.instruction.kind != Kind::kSlot || !BarrierIsClear(*core, work)) return false;
  }
  return !waits || can_issue;
}

}  // namespace

Hangs FindHangs(const Machine& machine, bool open, check::WaitGraph& graph) {
  if (IsPlainlyAlive(machine, open)) return {};
  return HangFinder(machine, open, graph).Run();
}

}  // namespace vnpu::device
