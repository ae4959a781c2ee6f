// The Execute stream of a session: taking each batch once, and holding a fast client back.
#include <fmt/core.h>

#include "server/device/launch.h"
#include "server/service/batches.h"
#include "server/service/sessions.h"

namespace vnpu::service {
namespace {

// A client with this much still to be issued is not read, and gRPC's flow control does the rest.
constexpr size_t kMaxBacklogBytes = 64 << 10;

bool IsNew(const v1::ExecuteRequest& request, uint64_t last_batch) {
  return request.sequence() == 0 || request.sequence() > last_batch;
}

}  // namespace

void Sessions::Open(const StreamPtr& stream, v1::ExecuteRequest first) {
  Session& session = Find(first.client());
  if (!session.takes_streams) throw Aborted("this client has finished");
  DropStream(session, Unavailable("a newer stream of this client has taken this one's place"));
  session.stream = stream;
  ++streams_;
  session.lease->Hold();

  const std::weak_ptr<Strand> strand = context_.strand;
  // The pointer is only compared, to tell this stream from a later one.
  const Stream* const identity = stream.get();
  const std::string token = session.token;
  const auto on_request = [=, this](std::optional<v1::ExecuteRequest> request) {
    const auto alive = strand.lock();
    if (!alive) return;
    const bool is_long = request && (request->instructions_size() > 64 ||
                                     request->packed().size() > kMaxBacklogBytes);
    alive->DispatchUnlessStopped(
        [=, this, request = std::move(request)]() mutable {
          OnRequest(token, identity, std::move(request));
        },
        is_long ? Strand::Length::kLong : Strand::Length::kShort);
  };
  const auto on_broken = [=, this] {
    const auto alive = strand.lock();
    if (!alive) return;
    alive->DispatchUnlessStopped([=, this] {
      const auto found = sessions_.find(token);
      if (found != sessions_.end() && found->second.stream.get() == identity) {
        DropStream(found->second, Unavailable("the stream broke"));
      }
    });
  };
  stream->Listen({on_request, on_broken});
  // Opening stream after stream must be no way around flow control.
  const bool adds_work = IsNew(first, session.last_batch) &&
                         (!first.packed().empty() || !first.instructions().empty());
  if (adds_work && !HasRoom(session)) {
    session.held_back = std::move(first);
    unread_.insert(&session);
  } else {
    OnRequest(token, identity, std::move(first));
  }
}

void Sessions::OnRequest(const std::string& token, const Stream* stream,
                         std::optional<v1::ExecuteRequest> request) {
  const auto found = sessions_.find(token);
  if (found == sessions_.end() || found->second.stream.get() != stream) return;
  Session& session = found->second;
  session.lease->Renew();
  if (!request) {
    session.stream_has_ended = true;
  } else if (const auto error = ErrorFrom([&] { Take(session, *request); })) {
    DropStream(session, error);
  } else {
    unread_.insert(&session);
  }
  EndIfSpent(session);
}

void Sessions::Take(Session& session, v1::ExecuteRequest& request) {
  const uint64_t sequence = request.sequence();
  const bool is_new = IsNew(request, session.last_batch);
  if (!v1::ExecuteRequest::Await_IsValid(request.await())) {
    throw InvalidArgument("await must be NOTHING, CALL or VALUE");
  }
  const bool awaits = request.await() != v1::ExecuteRequest::NOTHING;
  if (awaits && !is_new && !Rejoin(session, sequence, nullptr)) {
    throw InvalidArgument(fmt::format("sequence is {}, but this client is already at {}", sequence,
                                      session.last_batch));
  }
  if (is_new) {
    device::Batch batch = BatchOf(request, encoder_);
    const auto submit = [&](device::Call awaited) {
      batch.call = awaited;
      context_.device.Submit(session.id, std::move(batch));
    };
    if (awaits) {
      const bool is_call = request.await() == v1::ExecuteRequest::CALL;
      Await({session.role, &session, sequence}, nullptr,
            is_call ? std::optional(TimeoutOf(request)) : std::nullopt, submit);
    } else if (!batch.packed.empty() || !batch.sites.empty() || batch.finish) {
      submit({});
    }
    session.last_batch = std::max(session.last_batch, sequence);
    session.finished |= request.finish();
  }
  if (!awaits && (request.acknowledge() || request.finish())) Send(&session, sequence, nullptr, {});
}

bool Sessions::HasRoom(const Session& session) const {
  return context_.device.launch()->backlog(session.id) < kMaxBacklogBytes;
}

void Sessions::ReadWhereThereIsRoom() {
  std::erase_if(unread_, [&](Session* session) {
    // A client that awaits an answer is held anyway. Reading only once that is written lets gRPC's
    // window update travel with it, and not in a packet of its own.
    if (session->waiting > 0) return false;
    if (!HasRoom(*session)) return false;
    if (session->held_back) {
      context_.strand->DispatchUnlessStopped(
          [this, token = session->token, stream = session->stream,
           request = std::exchange(session->held_back, std::nullopt)]() mutable {
            OnRequest(token, stream.get(), std::move(request));
          },
          Strand::Length::kLong);
    } else {
      session->stream->Read();
    }
    return true;
  });
}

void Sessions::DropStream(Session& session, const std::optional<Error>& error) {
  if (!session.stream) return;
  std::exchange(session.stream, nullptr)->Close(error);
  session.stream_has_ended = false;
  session.held_back.reset();
  unread_.erase(&session);
  --streams_;
  session.lease->Release();
}

}  // namespace vnpu::service
