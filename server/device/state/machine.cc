#include "server/device/state/machine.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/isa/names.h"
#include "server/device/state/local_memory.h"

namespace vnpu::device {

Machine::Machine(LaunchConfig launch_config, GlobalMemory& device_gm, const Limits& limits,
                 Outbox& device_outbox)
    : config(std::move(launch_config)),
      gm(device_gm),
      outbox(device_outbox),
      findings(sites, topology, config.allow, limits.findings),
      advisor(chip, topology, sites, config.oversubscribed()),
      checker(advisor, sites, topology, findings, config.check_uninit,
              [this] { deferred.AwaitAll(); }),
      deferred(limits.pool) {}

void Machine::WakeSlotWaiters(const Storage& region, Range range) {
  std::erase_if(slot_waiters, [&](const SlotWaiter& waiter) {
    if (waiter.region != &region || !waiter.range.Overlaps(range)) return false;
    (*waiter.core)[waiter.pipe].watches_slots = false;
    Wake(*waiter.core);
    return true;
  });
}

void Machine::Answer(Work& work, Reply reply) {
  if (work.call.ticket == 0) return;
  reply.ticket = std::exchange(work.call, {}).ticket;
  if (work.client != nullptr && work.client->awaited == reply.ticket) work.client->awaited = 0;
  outbox.replies.push_back(std::move(reply));
}

void Machine::Raise(Fault fault, const Work& work) {
  stop = {{.kind = fault.kind,
           .severity = check::Severity::kStop,
           .message = std::move(fault.message),
           .sites = {{work.stamp}},
           .bytes = std::move(fault.bytes)},
          work.client};
  budget = 0;
}

Storage& Machine::LocalMemory(Core& core, Memory memory) const {
  std::unique_ptr<Storage>& storage = core.memories[static_cast<int>(memory)];
  if (!storage) {
    storage = TakeLocalMemory(memory, chip.BytesOf(memory, core.kind));
    if (config.check_uninit) storage->Poison();
  }
  return *storage;
}

void Machine::RemoveCore(int number) {
  deferred.AwaitCore(number);
  const auto gone = cores.extract(number);
  std::erase(runnable, gone.mapped().get());
  for (std::unique_ptr<Storage>& storage : gone.mapped()->memories) {
    // A poisoned one would have to be cleared in full.
    if (storage && !config.check_uninit) ReturnLocalMemory(std::move(storage));
  }
}

Storage& Machine::OwnWorkspace() {
  if (!own_workspace_) {
    // With `mix`, a row has two slots for each block.
    const int64_t size = kSlotBytes * 2 * config.resident_blocks * kOwnWorkspaceEvents;
    own_workspace_ = std::make_unique<Storage>("workspace", Memory::GM, 0, size);
    own_workspace_->initialised.Add({0, size});
  }
  return *own_workspace_;
}

int64_t Machine::CountCheckedRanges() {
  int64_t count = checker.size() + std::ssize(slots);
  const auto add = [&](const std::unique_ptr<Storage>& storage) {
    if (storage) count += storage->shadow.size();
  };
  add(own_workspace_);
  for (const auto& [id, allocation] : gm.allocations()) add(allocation);
  for (const auto& [number, core] : cores) std::ranges::for_each(core->memories, add);
  return count;
}

std::string Machine::NameOf(Seat seat) const {
  if (seat.pipe == Pipe::kNone) return topology.NameOf(seat.core);
  return fmt::format("{} of {}", Name(seat.pipe), topology.NameOf(seat.core));
}

}  // namespace vnpu::device
