// How clients come to a launch, give it work, take work back, and leave.
#include <fmt/core.h>

#include <algorithm>

#include "server/device/exec/data.h"
#include "server/device/exec/feed.h"
#include "server/device/exec/pipeline.h"
#include "server/device/exec/scalars.h"
#include "server/device/exec/slots.h"
#include "server/device/launch.h"

namespace vnpu::device {
namespace {

constexpr char kEnded[] = "the launch was ended";

bool Drives(const Client& client, Pipe pipe) {
  return client.seat.pipe == Pipe::kNone || client.seat.pipe == pipe;
}

// In an open launch, anonymous calls may have used the core before a core client takes it.
void BeginProgramOrder(Core& core) {
  for (const Pipe pipe : kPipes) core.tick = std::max(core.tick, core[pipe].issued);
  for (Flag& flag : core.flags) flag.lead = static_cast<int64_t>(flag.sets.size());
  core.open_waits = std::ranges::count_if(core.flags, [](const Flag& f) { return f.lead > 1; });
  core.mutexes.clear();
}

}  // namespace

std::string Launch::Who(const Client& client) const {
  return fmt::format("the client of {}{}{}", machine_.NameOf(client.seat),
                     client.host.empty() ? "" : " on ", client.host);
}

Client& Launch::Vacancy(Seat seat) {
  const auto first = std::ranges::lower_bound(clients_, Seat{seat.core}, {}, &Client::seat);
  Client* vacancy = nullptr;
  for (auto client = first; client != clients_.end() && client->seat.core == seat.core; ++client) {
    const bool overlaps = seat.pipe == Pipe::kNone || Drives(*client, seat.pipe);
    const bool taken =
        machine_.config.open ? client->active() : client->state != Client::State::kExpected;
    if (overlaps && taken) {
      throw AlreadyExists(fmt::format("{} is owned by {}", machine_.NameOf(seat), Who(*client)));
    }
    if (client->seat == seat) vacancy = &*client;
  }
  if (vacancy == nullptr) {
    throw InvalidArgument(
        fmt::format("core and pipe: {} is not on the launch's roster", machine_.NameOf(seat)));
  }
  return *vacancy;
}

ClientId Launch::Attach(const Role& role, std::string host, Ticket ticket) {
  const Seat seat = machine_.config.SeatOf(role);
  if (over_ || ending_) throw Aborted(over_ ? epitaph_ : "the launch is ending");
  Client& client = Vacancy(seat);
  const auto core = machine_.cores.find(seat.core);
  if (machine_.config.open) {
    for (const Pipe pipe : kPipes) {
      if (!Drives(client, pipe) || (*core->second)[pipe].idle()) continue;
      throw AlreadyExists(fmt::format("{} has calls waiting", machine_.NameOf({seat.core, pipe})));
    }
  }
  client = {.id = client.id,
            .seat = seat,
            .state = Client::State::kAttached,
            .host = std::move(host),
            .attaching = ticket};
  ++machine_.progress;
  if (core != machine_.cores.end()) Install(*core->second, client);
  return client.id;
}

void Launch::Install(Core& core, Client& client) {
  if (std::ranges::find(core.clients, &client) == core.clients.end()) {
    core.clients.push_back(&client);
    for (const Pipe pipe : kPipes) {
      if (Drives(client, pipe)) core[pipe].client = &client;
    }
    core.has_issuer = client.seat.pipe == Pipe::kNone;
    core.autosync = core.has_issuer && machine_.config.autosync && core.kind != CoreKind::kAic;
    if (core.has_issuer) BeginProgramOrder(core);
  }
  if (client.attaching == 0) return;
  client.feed = std::make_unique<Feed>();
  machine_.outbox.replies.push_back({std::exchange(client.attaching, 0)});
}

bool Launch::Detach(ClientId id) {
  Client& client = clients_[id];
  if (over_ || client.attaching == 0) return false;
  machine_.outbox.replies.push_back({client.attaching, ErrorCode::kCancelled, "cancelled"});
  client = {.id = id, .seat = client.seat};
  return true;
}

void Launch::Release(Core& core, Client& client, Client::State state) {
  client.state = state;
  client.feed.reset();
  ++machine_.progress;
  if (!machine_.config.open) {
    finished_clients_ += state == Client::State::kFinished ? 1 : 0;
    return;
  }
  // Its seat is free again, for anonymous calls too.
  Settle(machine_, core);
  std::erase(core.clients, &client);
  core.has_issuer = core.autosync = false;
  for (const Pipe pipe : kPipes) {
    if (core[pipe].client != &client) continue;
    core[pipe].client = nullptr;
    core[pipe].lags_issuer = false;
    for (Work& work : core[pipe].queue) work.client = nullptr;
  }
}

void Launch::Halt(Client& client, Client::State state, const std::string& message) {
  if (!client.active()) return;
  Core& core = *machine_.cores.at(client.seat.core);
  DropFeed(machine_, client, message);
  for (const Pipe pipe : kPipes) {
    while (machine_.config.open && !ending_ && Drives(client, pipe) && !core[pipe].queue.empty()) {
      Unqueue(machine_, core, pipe, core[pipe].queue.size() - 1, ErrorCode::kAborted, message);
    }
  }
  Release(core, client, state);
  machine_.outbox.halts.push_back({client.id, message});
}

void Launch::Submit(ClientId id, Batch batch) {
  Client& client = clients_[id];
  if (over_) throw Aborted(epitaph_);
  if (!client.feed) throw Aborted("this client has finished, or the launch was ended");
  const Call call = batch.call;
  Enqueue(machine_, client, std::move(batch), limits_.sites);
  Core& core = *machine_.cores.at(client.seat.core);
  if (call.try_only) core.tries.push_back(call.ticket);
  // A seeded launch is already waiting at the one core that may issue next.
  if (!machine_.config.seed || !awaits_clients_) machine_.Wake(core);
}

void Launch::SubmitAnonymous(const Role& role, const Instruction& instruction,
                             const check::Site& site, Call call) {
  if (!machine_.config.open) {
    throw FailedPrecondition("the launch has a roster, so calls need a client from Attach");
  }
  if (over_ || ending_) throw Aborted(over_ ? epitaph_ : "the launch is ending");
  const bool sets = instruction.Is(Kind::kFlag, SyncOp::kSet);
  Seat seat = machine_.config.SeatOf(role);
  if (instruction.kind == Kind::kFlag) {
    seat.pipe = sets ? SourceOf(instruction.event) : DestinationOf(instruction.event);
  } else if (seat.pipe == Pipe::kNone) {
    seat.pipe = Pipe::S;
  }
  Core& core = *machine_.cores.at(seat.core);
  const PipeState& pipe = core[seat.pipe];
  if (pipe.client != nullptr) {
    throw AlreadyExists(fmt::format("{} is owned by {}", machine_.NameOf(seat), Who(*pipe.client)));
  }
  // Waits are bounded as parked calls; nobody waits for a Set, so it cannot be held back.
  if (sets && pipe.queue.size() >= machine_.config.queue_depth) {
    throw ResourceExhausted(fmt::format("the queue of {} is full (queue_depth is {})",
                                        machine_.NameOf(seat), machine_.config.queue_depth));
  }
  const bool has_room = std::cmp_less(machine_.sites.size(), limits_.sites);
  machine_.budget = 1;
  Issue(machine_, core, nullptr, seat.pipe, instruction, has_room ? machine_.sites.Intern(site) : 0,
        call);
  if (call.try_only) core.tries.push_back(call.ticket);
  machine_.Wake(core);
}

void Launch::Withdraw(const Role& role, Ticket ticket, ErrorCode code) {
  const auto core = machine_.cores.find(machine_.config.SeatOf(role).core);
  if (core != machine_.cores.end()) WithdrawFrom(*core->second, ticket, code);
}

void Launch::WithdrawFrom(Core& core, Ticket ticket, ErrorCode code) {
  const auto message = [&](Pipe pipe, bool is_next) -> std::string {
    if (code == ErrorCode::kCancelled) return "cancelled";
    if (code == ErrorCode::kAborted) return kEnded;
    if (core[pipe].queue.empty()) return "timed out before its turn";
    const std::string text = StatusText(Explain(machine_, {core.number, pipe}));
    return is_next ? "timed out: " + text : "timed out behind an earlier instruction: " + text;
  };
  for (const Pipe pipe : kPipes) {
    std::deque<Work>& queue = core[pipe].queue;
    const auto work = std::ranges::find(queue, ticket, [](const Work& w) { return w.call.ticket; });
    if (work == queue.end()) continue;
    work->met |= AllHaveArrived(machine_, *work);
    if (work->met) return;
    return Unqueue(machine_, core, pipe, work - queue.begin(), code,
                   message(pipe, work == queue.begin()));
  }
  for (Client* client : core.clients) {
    if (!WithdrawFromFeed(*client, ticket)) continue;
    const PipeState* holder = client->holder();
    machine_.outbox.replies.push_back(
        {ticket, code, message(holder != nullptr ? core.NameOf(*holder) : Pipe::S, false)});
  }
}

void Launch::WithdrawTries(Core& core) {
  for (const Ticket ticket : std::exchange(core.tries, {})) {
    WithdrawFrom(core, ticket, ErrorCode::kDeadlineExceeded);
  }
}

void Launch::Lose(ClientId id, const std::string& why) {
  Client& client = clients_[id];
  // One that has sent its last batch is no longer needed.
  if (over_ || !client.active() || (client.feed && client.feed->closed)) return;
  const std::string headline = fmt::format("{} {}", Who(client), why);
  const Client::State state = std::exchange(client.state, Client::State::kLost);
  std::vector<Explanation> waits = ExplainAll(machine_);
  client.state = state;
  Stop(Diagnose(machine_, FindingKind::kPeerLost, headline, std::move(waits)), &client);
}

void Launch::LoseRank(int rank, int ranks, const std::string& why) {
  const std::vector<Seat>& roster = machine_.config.roster;
  for (size_t i = rank; i < roster.size() && !over_; i += ranks) {
    const Client& client = *std::ranges::lower_bound(clients_, roster[i], {}, &Client::seat);
    if (client.state == Client::State::kExpected) Lose(client.id, why);
  }
}

void Launch::End() {
  if (over_ || std::exchange(ending_, true)) return;
  for (const auto& [number, core] : machine_.cores) {
    std::vector<Ticket> calls;
    for (const Pipe pipe : kPipes) {
      for (const Work& work : (*core)[pipe].queue) calls.push_back(work.call.ticket);
    }
    for (const Client* client : core->clients) {
      if (!client->feed) continue;
      for (const Feed::Entry& batch : client->feed->batches) calls.push_back(batch.call.ticket);
    }
    for (const Ticket ticket : calls) {
      if (ticket != 0) WithdrawFrom(*core, ticket, ErrorCode::kAborted);
    }
    machine_.Wake(*core);
  }
  for (Client& client : clients_) {
    if (client.feed) {
      client.feed->closed = true;
    } else if (client.active()) {
      client.state = Client::State::kFinished;
      if (client.attaching == 0) continue;
      machine_.outbox.replies.push_back(
          {std::exchange(client.attaching, 0), ErrorCode::kAborted, kEnded});
    }
  }
}

bool Launch::idle() const {
  return std::ranges::all_of(machine_.cores, [](const auto& entry) {
    return entry.second->clients.empty() && entry.second->queued == 0;
  });
}

}  // namespace vnpu::device
