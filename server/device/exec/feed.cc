#include "server/device/exec/feed.h"

#include <fmt/core.h>

#include <algorithm>

#include "server/device/exec/pipeline.h"

namespace vnpu::device {
namespace {

// What a batch counts as beside its instructions, so that a flood of empty ones is held back too.
constexpr size_t kBatchOverheadBytes = 128;

}  // namespace

void Enqueue(Machine& machine, Client& client, Batch batch, int64_t max_sites) {
  Feed& feed = *client.feed;
  if (feed.closed) throw Aborted("this client has finished, or the launch was ended");
  if (!CountPacked(batch.packed)) throw InvalidArgument("packed is not a batch of instructions");
  if (batch.call.ticket != 0 && batch.packed.empty()) {
    throw InvalidArgument("await is set, but the batch has no instruction");
  }
  const size_t sites = std::max(feed.sites.size(), machine.sites.size()) + batch.sites.size();
  if (!batch.sites.empty() && sites > static_cast<size_t>(max_sites)) {
    throw ResourceExhausted(
        fmt::format("the launch would pass its limit of {} sites (--max-sites)", max_sites));
  }
  std::vector<check::SiteId> own_sites(batch.sites_are_its_own ? 1 : 0);
  std::vector<check::SiteId>& table = batch.sites_are_its_own ? own_sites : feed.sites;
  for (check::Site& site : batch.sites) table.push_back(machine.sites.Intern(std::move(site)));
  feed.closed = batch.finish;
  feed.bytes += batch.packed.size() + kBatchOverheadBytes;
  feed.batches.push_back({std::move(batch.packed), batch.call, std::move(own_sites)});
}

bool IssueFromFeed(Machine& machine, Core& core, Client& client) {
  Feed& feed = *client.feed;
  while (!feed.batches.empty()) {
    Feed::Entry& batch = feed.batches.front();
    if (!std::exchange(feed.started, true)) feed.decoder.Start(batch.packed);
    const std::vector<check::SiteId>& sites = batch.sites.empty() ? feed.sites : batch.sites;
    while (!feed.decoder.done()) {
      if (machine.budget <= 0 || client.holder() != nullptr) return false;
      const Instruction& instruction = feed.decoder.Next();
      const bool is_last = feed.decoder.done();
      if (is_last && batch.last_is_withdrawn) break;
      const check::SiteId site = instruction.site < sites.size() ? sites[instruction.site] : 0;
      Issue(machine, core, &client, client.seat.pipe, instruction, site,
            is_last ? std::exchange(batch.call, {}) : Call{});
    }
    feed.bytes -= batch.packed.size() + kBatchOverheadBytes;
    feed.batches.pop_front();
    feed.started = false;
  }
  return feed.closed && client.awaited == 0 && !machine.stop;
}

bool WithdrawFromFeed(Client& client, Ticket ticket) {
  if (!client.feed) return false;
  Feed& feed = *client.feed;
  const auto batch = std::ranges::find(feed.batches, ticket,
                                       [](const Feed::Entry& each) { return each.call.ticket; });
  if (batch == feed.batches.end()) return false;
  batch->call = {};
  batch->last_is_withdrawn = true;
  // A held client may poll for as long as it likes, so its calls must leave nothing behind.
  const bool is_started = feed.started && batch == feed.batches.begin();
  if (!is_started && CountPacked(batch->packed) == 1) {
    feed.bytes -= batch->packed.size() + kBatchOverheadBytes;
    feed.batches.erase(batch);
  }
  return true;
}

void DropFeed(Machine& machine, Client& client, const std::string& message) {
  if (!client.feed) return;
  for (const Feed::Entry& batch : client.feed->batches) {
    if (batch.call.ticket == 0) continue;
    machine.outbox.replies.push_back({batch.call.ticket, ErrorCode::kAborted, message});
  }
  client.feed.reset();
}

}  // namespace vnpu::device
