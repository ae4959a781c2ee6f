// Attaching, leases and unary calls. The Execute stream is in session_streams.cc.
#include "server/service/sessions.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "common/wire/readable.h"
#include "server/device/launch.h"
#include "server/service/batches.h"

namespace vnpu::service {
namespace {

constexpr size_t kRememberedOutcomes = 64;
// Only this much of a nonce is compared.
constexpr size_t kMaxNonceBytes = 256;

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
    found->second.lease->Renew();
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

void Sessions::Attach(const CallPtr& call, std::optional<Rank> rank) {
  const auto& request = call->As<v1::AttachRequest>();
  const device::Launch* launch = context_.device.launch();
  if (launch != nullptr && request.launch() != 0 && request.launch() != launch->number()) {
    ThrowError(request.launch() < launch->number() ? ErrorCode::kAborted : ErrorCode::kNotFound,
               fmt::format("launch {} is not the current one, which is {}", request.launch(),
                           launch->number()));
  }
  const std::string nonce = request.nonce().substr(0, kMaxNonceBytes);
  if (const auto earlier = by_nonce_.find(nonce); earlier != by_nonce_.end()) {
    const Session& session = Find(earlier->second->token);
    if (session.attaching == 0) return Acknowledge(call, session.token, launch->number());
    return Bind(session.attaching, call);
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
  session.attaching = ticket;
  session.waiting = 1;
  session.nonce = nonce;
  if (!session.nonce.empty()) by_nonce_[session.nonce] = &session;
  by_id_[id] = &session;
  if (rank) {
    session.rank = rank->number;
    session.lease = std::move(rank->lease);
  } else {
    ++context_.server.stats.leases;
    session.lease = std::make_shared<Lease>(*context_.strand, lease, [this, &session] {
      ++context_.server.stats.lost_leases_total;
      Lose(session, fmt::format("was lost: nothing came from it for its lease of {}",
                                Describe(session.lease->length())));
    });
    if (request.sends_heartbeats()) session.lease->ExpectHeartbeats();
  }
  waits_.emplace(ticket, Wait{.role = role, .session = &session, .parking = std::move(parking)});
  Bind(ticket, call);
}

void Sessions::Block(const CallPtr& call) {
  const BlockingCall request(*call);
  if (request.client.empty()) {
    Await({request.role}, call, request.timeout, [&](device::Call awaited) {
      context_.device.SubmitAnonymous(request.role, request.instruction, request.site, awaited);
    });
    return;
  }

  Session& session = Find(request.client);
  if (request.names_core && request.role.core != session.role.core) {
    throw InvalidArgument(fmt::format("core is {}, but this client drives core {}",
                                      request.role.core, session.role.core));
  }
  if (Rejoin(session, request.sequence, call)) return;
  Await({session.role, &session, request.sequence}, call, request.timeout,
        [&](device::Call awaited) {
          device::Batch batch = BatchOf(request, encoder_);
          batch.call = awaited;
          context_.device.Submit(session.id, std::move(batch));
        });
}

void Sessions::Await(Wait wait, const CallPtr& call, std::optional<Duration> timeout,
                     const std::function<void(device::Call)>& submit) {
  // At the limit a call is still tried, since it may be the one that releases the others.
  wait.past_limit = timeout > Duration::zero() && context_.full();
  if (wait.past_limit) timeout = Duration::zero();
  const device::Ticket ticket = ++last_ticket_;
  submit({.ticket = ticket, .for_value = !timeout, .try_only = timeout == Duration::zero()});

  wait.parking = context_.ParkEvenIfFull();
  wait.answers_on_stream = !call;
  if (timeout > Duration::zero()) {
    wait.timeout =
        context_.strand->At(TimePoint::clock::now() + *timeout, [this, ticket, role = wait.role] {
          context_.device.Withdraw(role, ticket, ErrorCode::kDeadlineExceeded);
        });
  }
  if (Session* session = wait.session) {
    ++session->waiting;
    if (wait.sequence != 0) session->outcomes[wait.sequence] = {ticket};
  }
  waits_.emplace(ticket, std::move(wait));
  if (call) Bind(ticket, call);
}

void Sessions::Bind(device::Ticket ticket, const CallPtr& call) {
  Wait& wait = waits_.at(ticket);
  if (wait.calls.size() == kMaxCopiesOfCall) {
    wait.calls.front()->Fail(Aborted("retries have taken this call's place"));
    wait.calls.erase(wait.calls.begin());
  } else if (wait.calls.empty() && wait.session != nullptr) {
    wait.session->lease->Hold();
  }
  wait.calls.push_back(call);
  context_.OnCancel(*call, [this, ticket, cancelled = std::weak_ptr(call)] {
    OnCancel(ticket, cancelled.lock());
  });
}

void Sessions::OnCancel(device::Ticket ticket, const CallPtr& call) {
  const auto found = waits_.find(ticket);
  if (found == waits_.end()) return;
  Wait& wait = found->second;
  if (std::erase(wait.calls, call) == 0 || !wait.calls.empty()) return;
  if (wait.session != nullptr) wait.session->lease->Release();
  if (wait.session != nullptr && wait.session->attaching == ticket) {
    context_.device.Detach(wait.session->id);
  } else if (!wait.answers_on_stream) {
    context_.device.Withdraw(wait.role, ticket, ErrorCode::kCancelled);
  }
}

std::vector<CallPtr> Sessions::Release(Wait& wait) {
  if (wait.timeout) context_.strand->Cancel(*wait.timeout);
  if (wait.session != nullptr && !wait.calls.empty()) wait.session->lease->Release();
  return std::move(wait.calls);
}

bool Sessions::Rejoin(Session& session, uint64_t sequence, const CallPtr& call) {
  const auto known = session.outcomes.find(sequence);
  if (known == session.outcomes.end()) {
    if (sequence == 0 || sequence > session.forgotten_up_to) return false;
    throw InvalidArgument(fmt::format("sequence is {}, but this client is already past {}",
                                      sequence, session.forgotten_up_to));
  }
  if (known->second.reply) {
    Send(&session, sequence, call, *known->second.reply);
  } else if (call) {
    Bind(known->second.ticket, call);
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

void Sessions::Answer(device::Reply reply) {
  const auto entry = waits_.extract(reply.ticket);
  if (entry.empty()) return;
  Wait& wait = entry.mapped();
  const std::vector<CallPtr> calls = Release(wait);
  if (wait.past_limit && reply.error == ErrorCode::kDeadlineExceeded) {
    reply.error = ErrorCode::kResourceExhausted;
    reply.message = context_.WhyFull();
  }
  Session* session = wait.session;
  const bool attaches = session != nullptr && session->attaching == reply.ticket;
  for (const CallPtr& call : calls) {
    if (attaches && !reply.error) {
      Acknowledge(call, session->token, context_.device.launch()->number());
    } else {
      Send(session, wait.sequence, call, reply);
    }
  }
  if (session == nullptr) return;

  --session->waiting;
  if (attaches) {
    session->attaching = 0;
    if (reply.error) End(*session, std::nullopt);
    return;
  }
  if (wait.answers_on_stream) Send(session, wait.sequence, nullptr, reply);
  // A unary call that changed nothing leaves its number free for another try.
  const bool never_issued = reply.error == ErrorCode::kCancelled ||
                            reply.error == ErrorCode::kInvalidArgument ||
                            reply.error == ErrorCode::kResourceExhausted;
  if (never_issued && !wait.answers_on_stream) {
    session->outcomes.erase(wait.sequence);
  } else if (wait.sequence != 0) {
    Remember(*session, wait.sequence, std::move(reply));
  }
  EndIfSpent(*session);
}

void Sessions::Remember(Session& session, uint64_t sequence, device::Reply reply) {
  session.outcomes[sequence].reply = std::move(reply);
  if (session.outcomes.size() <= kRememberedOutcomes + session.waiting) return;
  // A long wait may be older than all that have been answered, and its retry must still find it.
  const auto oldest = std::ranges::find_if(session.outcomes, [&](const auto& entry) {
    return entry.second.reply && entry.first != sequence;
  });
  session.forgotten_up_to = std::max(session.forgotten_up_to, oldest->first);
  session.outcomes.erase(oldest);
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
  if (session.finished) return;
  if (session.stream && !session.stream_has_ended) {
    throw FailedPrecondition(
        "this client's stream is open, and may have batches on their way; set `finish` in the last "
        "one, or close the stream and await its status");
  }
  context_.device.Submit(session.id, {.finish = true});
  session.finished = true;
  session.takes_streams = false;
  EndIfSpent(session);
}

void Sessions::Renew(const std::string& token) { Find(token); }

void Sessions::Lose(Session& session, const std::string& why) {
  const std::string token = session.token;
  context_.server.Log(LogLevel::kWarning, context_.name, "a client " + why);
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
    for (auto entry = waits_.begin(); entry != waits_.end();) {
      const auto current = entry++;
      if (current->second.session != &session) continue;
      for (const CallPtr& call : Release(current->second)) {
        call->Fail(error.value_or(Aborted("this client has finished")));
      }
      waits_.erase(current);
    }
  }
  DropStream(session, error);
  if (!session.rank) --context_.server.stats.leases;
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
  for (device::Reply& reply : outbox.replies) Answer(std::move(reply));
  outbox.replies.clear();
  for (const device::Halt& halt : outbox.halts) {
    if (const auto seat = by_id_.find(halt.client); seat != by_id_.end()) {
      End(*seat->second, Aborted(halt.message));
    }
  }
  outbox.halts.clear();
  ReadWhereThereIsRoom();
}

}  // namespace vnpu::service
