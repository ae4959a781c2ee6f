#include "server/device/exec/scheduler.h"

#include <algorithm>

#include "server/device/exec/pipeline.h"

namespace vnpu::device {
namespace {

// One in so many steps of the lazy schedule is a random one. Otherwise a loop that keeps issuing
// could hold back for ever the older work that it waits for.
constexpr uint64_t kLazySteps = 256;

bool IsTrying(const Client* client) { return client->awaited != 0 && client->tries_only; }

}  // namespace

void Scheduler::Offer(Core& core, Pipe pipe, bool lazy) {
  const PipeState& state = core[pipe];
  if (!state.queue.empty() && !state.blocked) {
    // A polling loop could start instructions for ever, and keep what it waits for from completing.
    const Instruction& next = state.queue.front().instruction;
    const bool may_poll =
        next.Is(Kind::kScalar, AccessOp::kRead) && next.operands[0].memory == Memory::GM;
    (lazy && may_poll ? last_resorts_ : choices_).push_back({&core, pipe, -1});
  }
  for (int index = static_cast<int>(state.running.size()) - 1; index >= 0; --index) {
    if (!MayComplete(machine_, core, pipe, index)) continue;
    // Lazy completes as late as it can, and the newest first.
    (lazy ? last_resorts_ : choices_).push_back({&core, pipe, index});
    if (lazy) break;
  }
}

bool Scheduler::Step(Core*& resting) {
  const bool lazy = machine_.config.schedule == Schedule::kLazy && (steps_ + 1) % kLazySteps != 0;
  choices_.clear();
  last_resorts_.clear();
  for (const auto& [number, core] : machine_.cores) {
    if (core->done) continue;
    const size_t offered = choices_.size() + last_resorts_.size();
    for (const Pipe pipe : kPipes) Offer(*core, pipe, lazy);
    if (!core->tries.empty() && choices_.size() + last_resorts_.size() == offered &&
        std::ranges::any_of(core->clients, IsTrying)) {
      resting = core.get();
      return true;
    }
  }
  for (std::vector<Choice>* choices : {&choices_, &last_resorts_}) {
    while (!choices->empty()) {
      std::swap((*choices)[random_() % choices->size()], choices->back());
      const auto [core, pipe, running] = choices->back();
      choices->pop_back();
      if (running >= 0) {
        Complete(machine_, *core, pipe, running);
      } else if (!StartNext(machine_, *core, pipe)) {
        (*core)[pipe].blocked = true;
        // An attempt can signal others and still fail, as arriving at a soft SyncAll does.
        if (machine_.runnable.empty()) continue;
        return true;
      }
      ++steps_;
      machine_.Wake(*core);
      return true;
    }
  }
  return false;
}

}  // namespace vnpu::device
