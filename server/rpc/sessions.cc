// Attaching, leases and unary calls. The Execute stream is in session_streams.cc.
#include "server/rpc/sessions.h"

#include <fmt/core.h>

#include <vector>

#include "common/wire/readable.h"
#include "server/device/launch.h"
#include "server/rpc/batches.h"

namespace vnpu::rpc {
namespace {

constexpr size_t kRememberedOutcomes = 64;

void Acknowledge(const CallPtr& call, const std::string& token, uint32_t launch) {
  v1::AttachResponse response;
  response.set_client(token);
  response.set_launch(launch);
  call->Reply(response);
}

}  // namespace

Sessions::Session& Sessions::Find(const std::string& token) {
  const auto found = sessions_.find(token);
  if (found != sessions_.end()) {
    if (found->second.lease) found->second.lease->Renew();
    return found->second;
  }
  const std::string_view suffix = context_.SuffixOf(token);
  const device::Launch* launch = context_.device.launch();
  if (launch == nullptr || !suffix.starts_with(fmt::format("{}.", launch->number()))) {
    throw Aborted("this client's launch is over");
  }
  throw Aborted(launch->over() ? launch->epitaph()
                               : "this client has finished, is stuck, or let its lease run out");
}

void Sessions::Attach(const CallPtr& call, std::optional<int> rank) {
  const auto& request = call->As<v1::AttachRequest>();
  const device::Launch* launch = context_.device.launch();
  if (launch != nullptr && request.launch() != 0 && request.launch() != launch->number()) {
    ThrowError(request.launch() < launch->number() ? ErrorCode::kAborted : ErrorCode::kNotFound,
               fmt::format("launch {} is not the current one, which is {}", request.launch(),
                           launch->number()));
  }
  if (const auto earlier = by_nonce_.find(request.nonce()); earlier != by_nonce_.end()) {
    const Session& session = Find(earlier->second->token);
    if (session.attaching == 0) return Acknowledge(call, session.token, launch->number());
    return Bind(session.attaching, waits_.at(session.attaching), call);
  }

  const Role role = RoleOf(request.core(), request.core_kind(), request.pipe());
  const Duration lease =
      DurationOf(request.has_lease(), request.lease(), context_.server.options.lease, "lease");
  DeviceContext::Parking parking = context_.Park();
  const device::Ticket ticket = ++last_ticket_;
  const device::ClientId id =
      context_.device.Attach(role, request.host().empty() ? call->peer() : request.host(), ticket);

  const std::string token = context_.Token(fmt::format("{}.{}", launch->number(), ticket));
  Session& session = sessions_[token];
  session.token = token;
  session.id = id;
  session.role = role;
  session.rank = rank;
  session.attaching = ticket;
  session.waiting = 1;
  session.nonce = request.nonce().substr(0, 256);
  if (!session.nonce.empty()) by_nonce_[session.nonce] = &session;
  by_id_[id] = &session;
  if (!rank) {
    ++context_.server.stats.leases;
    session.lease.emplace(*context_.strand, lease, [this, &session] {
      ++context_.server.stats.lost_leases_total;
      Lose(session, fmt::format("was lost: nothing came from it for its lease of {}",
                                Describe(session.lease->length())));
    });
  }
  Bind(ticket, waits_.emplace(ticket, Wait{std::move(parking), role, &session}).first->second,
       call);
}

void Sessions::Block(const CallPtr& call) {
  const BlockingCall request(*call);
  if (request.client.empty()) {
    Await({context_.Park(), request.role, nullptr, 0, call}, request.timeout,
          [&](device::Call awaited) {
            context_.device.SubmitAnonymous(request.role, request.instruction, request.site,
                                            awaited);
          });
    return;
  }

  Session& session = Find(request.client);
  if (request.names_core && request.role.core != session.role.core) {
    throw InvalidArgument(fmt::format("core is {}, but this client drives core {}",
                                      request.role.core, session.role.core));
  }
  if (Rejoin(session, request.sequence, call)) return;
  Await({context_.Park(), session.role, &session, request.sequence, call}, request.timeout,
        [&](device::Call awaited) {
          device::Batch batch = BatchOf(request, encoder_);
          batch.call = awaited;
          context_.device.Submit(session.id, std::move(batch));
        });
  session.last_sequence = std::max(session.last_sequence, request.sequence);
}

void Sessions::Bind(device::Ticket ticket, Wait& wait, const CallPtr& call) {
  if (wait.call) {
    wait.call->Fail(Aborted("a retry has taken this call's place"));
  } else if (wait.session != nullptr && wait.session->lease) {
    wait.session->lease->Hold();
  }
  wait.call = call;
  context_.OnCancel(*call, [this, ticket, cancelled = std::weak_ptr(call)] {
    const auto found = waits_.find(ticket);
    if (found == waits_.end() || found->second.call != cancelled.lock()) return;
    const Session* session = found->second.session;
    if (session != nullptr && session->attaching == ticket) {
      context_.device.Detach(session->id);
    } else {
      context_.device.Withdraw(found->second.role, ticket, ErrorCode::kCancelled);
    }
  });
}

bool Sessions::Rejoin(Session& session, uint64_t sequence, const CallPtr& call) {
  const auto known = session.outcomes.find(sequence);
  if (known == session.outcomes.end()) {
    if (sequence == 0 || sequence > session.forgotten_up_to) return false;
    throw InvalidArgument(fmt::format("sequence is {}, but this client is already at {}", sequence,
                                      session.last_sequence));
  }
  if (known->second.reply) {
    Send(&session, sequence, call, *known->second.reply);
  } else if (call) {
    Bind(known->second.ticket, waits_.at(known->second.ticket), call);
  }
  return true;
}

void Sessions::Send(Session* session, uint64_t sequence, const CallPtr& call,
                    const device::Reply& reply) {
  if (call && reply.error) return call->Fail({*reply.error, reply.message});
  if (call) return call->Reply(v1::Done::default_instance());
  if (session == nullptr || !session->stream) return;
  v1::ExecuteResponse response;
  response.set_sequence(sequence);
  if (reply.error) {
    response.set_code(static_cast<int>(*reply.error));
    response.set_message(StatusMessage(reply.message));
  }
  response.set_value(reply.value);
  response.set_window(reply.window);
  session->stream->Write(std::move(response));
}

void Sessions::Answer(const device::Reply& reply) {
  const auto entry = waits_.extract(reply.ticket);
  if (entry.empty()) return;
  const Wait& wait = entry.mapped();
  if (wait.timeout) context_.strand->Cancel(*wait.timeout);
  Session* session = wait.session;
  if (session == nullptr) return Send(nullptr, 0, wait.call, reply);

  --session->waiting;
  if (wait.call && session->lease) session->lease->Release();
  if (session->attaching == reply.ticket) {
    session->attaching = 0;
    if (!reply.error)
      return Acknowledge(wait.call, session->token, context_.device.launch()->number());
    wait.call->Fail({*reply.error, reply.message});
    return End(*session, std::nullopt);
  }
  Send(session, wait.sequence, wait.call, reply);
  // A unary call that changed nothing leaves its number free for another try.
  const bool never_issued = wait.call && (reply.error == ErrorCode::kCancelled ||
                                          reply.error == ErrorCode::kInvalidArgument);
  if (never_issued) {
    session->outcomes.erase(wait.sequence);
  } else if (wait.sequence != 0) {
    session->outcomes[wait.sequence].reply = reply;
  }
  while (session->outcomes.size() > kRememberedOutcomes &&
         session->outcomes.begin()->second.reply) {
    session->forgotten_up_to = session->outcomes.extract(session->outcomes.begin()).key();
  }
  EndIfSpent(*session);
}

void Sessions::Withdraw(const v1::WithdrawRequest& request) {
  const Session& session = Find(request.client());
  const auto known = session.outcomes.find(request.sequence());
  if (known == session.outcomes.end()) {
    throw NotFound(fmt::format("this client has no call with sequence {}", request.sequence()));
  }
  context_.device.Withdraw(session.role, known->second.ticket, ErrorCode::kCancelled);
}

void Sessions::Finish(const std::string& token) {
  context_.SuffixOf(token);
  if (!sessions_.contains(token)) return;
  Session& session = Find(token);
  if (!session.finished) context_.device.Submit(session.id, {.finish = true});
  session.finished = true;
  EndIfSpent(session);
}

void Sessions::Renew(const std::string& token) { Find(token); }

void Sessions::Lose(Session& session, const std::string& why) {
  const std::string token = session.token;
  context_.server.Log(ServerContext::Level::kWarning, context_.name, "a client " + why);
  if (!session.finished) context_.device.Lose(session.id, why);
  Deliver();
  if (const auto left = sessions_.find(token); left != sessions_.end()) {
    End(left->second, Aborted("this client " + why));
  }
}

void Sessions::LoseRank(int rank, const std::string& why) {
  std::map<device::ClientId, std::string> tokens;
  for (const auto& [token, session] : sessions_) {
    if (session.rank == rank) tokens.emplace(session.id, token);
  }
  for (const auto& [id, token] : tokens) {
    if (const auto session = sessions_.find(token); session != sessions_.end())
      Lose(session->second, why);
  }
}

void Sessions::EndIfSpent(Session& session) {
  if (session.waiting > 0) return;
  if (session.finished) return End(session, std::nullopt);
  if (session.stream_has_ended) DropStream(session, std::nullopt);
}

void Sessions::End(Session& session, const std::optional<Error>& error) {
  if (session.waiting > 0) {
    std::erase_if(waits_, [&](const auto& entry) {
      const Wait& wait = entry.second;
      if (wait.session != &session) return false;
      if (wait.timeout) context_.strand->Cancel(*wait.timeout);
      if (wait.call) wait.call->Fail(error.value_or(Aborted("this client has finished")));
      return true;
    });
  }
  DropStream(session, error);
  if (session.lease) --context_.server.stats.leases;
  by_nonce_.erase(session.nonce);
  // In an open launch, another client may have the seat by now.
  if (const auto seat = by_id_.find(session.id); seat != by_id_.end() && seat->second == &session) {
    by_id_.erase(seat);
  }
  sessions_.erase(sessions_.find(session.token));
}

void Sessions::EndAll(const Error& error) {
  while (!sessions_.empty()) End(sessions_.begin()->second, error);
  while (!waits_.empty()) Answer({waits_.begin()->first, error.code(), error.what()});
}

void Sessions::Deliver() {
  device::Outbox& outbox = context_.device.outbox();
  for (const device::Reply& reply : outbox.replies) Answer(reply);
  outbox.replies.clear();
  for (const device::Halt& halt : outbox.halts) {
    if (const auto seat = by_id_.find(halt.client); seat != by_id_.end()) {
      End(*seat->second, Aborted(halt.message));
    }
  }
  outbox.halts.clear();
  ReadWhereThereIsRoom();
}

}  // namespace vnpu::rpc
