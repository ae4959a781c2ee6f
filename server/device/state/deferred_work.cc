#include "server/device/state/deferred_work.h"

#include <algorithm>
#include <ranges>

namespace vnpu::device {

void DeferredWork::Add(const check::Stamp& stamp, const Instruction& instruction,
                       const compute::Buffers& buffers, int64_t cost,
                       compute::Registers& registers) {
  auto& [queue, in_gm] = cores_.try_emplace(stamp.core, *pool_, registers).first->second;
  queue.Add(instruction, buffers, cost);
  if (std::ranges::find(instruction.operands, Memory::GM, &Operand::memory) ==
      std::end(instruction.operands)) {
    return;
  }
  while (!in_gm.empty() && in_gm.front().number <= queue.done()) in_gm.pop_front();
  in_gm.push_back({stamp.lane, stamp.tick, queue.added()});
}

void DeferredWork::FinishCore(int core) {
  const auto jobs = cores_.find(core);
  if (jobs == cores_.end()) return;
  compute::Queue& queue = jobs->second.queue;
  queue.Finish(queue.added());
  cores_.erase(jobs);
}

void DeferredWork::FinishUsers(Storage& region, check::Range range, bool to_write, int except) {
  const auto finish = [&](const check::Access& access) {
    if (access.core != except && access.tick != 0) Finish(access);
  };
  if (to_write) region.shadow.StopLogging();
  region.shadow.ForEach(range, [&](check::Range /*part*/, const check::Shadow::History& history) {
    finish(history.write);
    std::ranges::for_each(history.updates, finish);
    if (to_write) std::ranges::for_each(history.reads, finish);
  });
}

void DeferredWork::Finish(const check::Stamp& stamp) {
  const auto jobs = cores_.find(stamp.core);
  if (jobs == cores_.end() || stamp.lane == Pipe::S) return;
  auto& [queue, in_gm] = jobs->second;
  for (const GmJob& job : in_gm | std::views::reverse) {
    if (job.number <= queue.done()) return;
    if (job.lane == stamp.lane && job.tick <= stamp.tick) return queue.Finish(job.number);
  }
}

void DeferredWork::AwaitAll() {
  for (auto& [core, jobs] : cores_) jobs.queue.HandOver();
  while (!empty()) FinishCore(cores_.begin()->first);
}

}  // namespace vnpu::device
