#include "server/device/scheduler.h"

#include "server/device/pipeline.h"

namespace vnpu::device {

void Scheduler::Offer(Core& core, Pipe pipe) {
  const PipeState& state = core[pipe];
  const bool lazy = machine_.config.schedule == Schedule::kLazy;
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

bool Scheduler::Step() {
  choices_.clear();
  last_resorts_.clear();
  for (const auto& [number, core] : machine_.cores) {
    if (core->done) continue;
    for (const Pipe pipe : kPipes) Offer(*core, pipe);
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
      machine_.Wake(*core);
      return true;
    }
  }
  return false;
}

}  // namespace vnpu::device
