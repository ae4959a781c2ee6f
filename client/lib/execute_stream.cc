#include "client/lib/execute_stream.h"

#include <grpcpp/channel.h>

#include <deque>
#include <optional>

#include "vnpu/v1/npu.grpc.pb.h"

namespace vnpu {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kBatchOverheadBytes = 256;
constexpr size_t kAcknowledgeEveryBytes = ExecuteStream::kMaxUntakenBytes / 4;

bool GetsAnswer(const v1::ExecuteRequest& batch) {
  return batch.acknowledge() || batch.finish() || batch.await() != v1::ExecuteRequest::NOTHING;
}

// Keeps each batch until the server has taken it, and after a broken link sends those again; the
// server knows them by their numbers.
class GrpcExecuteStream final : public ExecuteStream {
 public:
  GrpcExecuteStream(Transport& transport, std::string client)
      : transport_(transport), client_(std::move(client)), stub_(transport.channel()) {}

  ~GrpcExecuteStream() override {
    if (attempt_) attempt_->context.TryCancel();
    queue_.Shutdown();
    void* tag = nullptr;
    for (bool ok = false; queue_.Next(&tag, &ok);) {
    }
  }

  void Send(v1::ExecuteRequest batch) override {
    if (failure_) return;
    batch.set_sequence(++last_sequence_);
    untaken_bytes_ += WeightOf(batch);
    unanswered_bytes_ += WeightOf(batch);
    if (unanswered_bytes_ >= kAcknowledgeEveryBytes) batch.set_acknowledge(true);
    if (GetsAnswer(batch)) unanswered_bytes_ = 0;
    untaken_.push_back(std::move(batch));
    if (!attempt_) Connect();
    WriteNext();
  }

  bool Settle() override {
    if (unanswered_bytes_ > 0 && !untaken_.empty()) {
      v1::ExecuteRequest probe;
      probe.set_acknowledge(true);
      Send(std::move(probe));
    }
    return Poll();
  }

  bool Poll() override {
    while (attempt_ && !failure_ && Step(false)) {
    }
    return failure_ || untaken_.empty();
  }

  bool has_room() const override { return untaken_bytes_ <= kMaxUntakenBytes; }

  void AwaitRoom() override {
    Poll();
    while (!failure_ && !has_room()) Step(true);
    if (failure_) ThrowFailure();
  }

  v1::ExecuteResponse AwaitAnswer() override {
    while (!failure_ && !untaken_.empty()) Step(true);
    if (!answer_) ThrowFailure();
    return *std::exchange(answer_, std::nullopt);
  }

  bool failed() const override { return failure_.has_value(); }
  void ThrowFailure() const override { ThrowError(failure_->code(), failure_->what()); }

 private:
  enum class Operation : uint8_t { kWrite, kRead, kFinish };

  // One RPC. A broken link ends it, and the next takes over.
  struct Attempt {
    grpc::ClientContext context;
    std::unique_ptr<grpc::ClientAsyncReaderWriter<v1::ExecuteRequest, v1::ExecuteResponse>> rpc;
    v1::ExecuteResponse response;
    grpc::Status status;
    uint64_t written = 0;  // The last sequence.
    bool reading = false;
    bool writing = false;
    bool write_failed = false;
    bool read_failed = false;
  };

  void* TagOf(Operation operation) { return &operations_[static_cast<int>(operation)]; }

  void Connect() {
    attempt_ = std::make_unique<Attempt>();
    transport_.Prepare(attempt_->context);
    attempt_->context.set_wait_for_ready(true);
    // The headers travel with the greeting, so there is no separate step to wait for.
    attempt_->context.set_initial_metadata_corked(true);
    attempt_->rpc = stub_.AsyncExecute(&attempt_->context, &queue_, nullptr);
    v1::ExecuteRequest greeting;
    greeting.set_client(client_);
    greeting.set_acknowledge(true);
    if (!unheard_since_) unheard_since_ = Clock::now();
    Write(greeting);
    Read();
  }

  void Read() {
    if (attempt_->read_failed || std::exchange(attempt_->reading, true)) return;
    attempt_->rpc->Read(&attempt_->response, TagOf(Operation::kRead));
  }

  void Write(const v1::ExecuteRequest& batch) {
    attempt_->writing = true;
    attempt_->rpc->Write(batch, TagOf(Operation::kWrite));
  }

  void WriteNext() {
    Attempt& attempt = *attempt_;
    if (attempt.writing || attempt.write_failed || attempt.read_failed || untaken_.empty()) return;
    const uint64_t first = untaken_.front().sequence();
    const uint64_t next = std::max(attempt.written + 1, first);
    if (next > last_sequence_) return;
    attempt.written = next;
    Write(untaken_[next - first]);
  }

  // Handles one event; false if there was none.
  bool Step(bool may_block) {
    gpr_timespec deadline =
        may_block ? gpr_inf_future(GPR_CLOCK_MONOTONIC) : gpr_inf_past(GPR_CLOCK_MONOTONIC);
    if (may_block && unheard_since_) {
      deadline =
          gpr_time_add(gpr_now(GPR_CLOCK_MONOTONIC), gpr_time_from_millis(100, GPR_TIMESPAN));
    }
    void* tag = nullptr;
    bool ok = false;
    const bool got_event =
        queue_.AsyncNext(&tag, &ok, deadline) == grpc::CompletionQueue::GOT_EVENT;
    if (got_event) Handle(static_cast<Operation>(static_cast<char*>(tag) - operations_), ok);
    if (!failure_ && unheard_since_ && IsPastLease()) failure_ = transport_.Lose();
    return got_event;
  }

  bool IsPastLease() {
    if (transport_.lost()) return true;
    if (Clock::now() - *unheard_since_ <= transport_.patience()) return false;
    // A server that is connected and merely slow to answer is not lost.
    return failures_ > kFailuresWhileConnected ||
           transport_.channel()->GetState(false) != GRPC_CHANNEL_READY;
  }

  void Handle(Operation operation, bool ok) {
    Attempt& attempt = *attempt_;
    if (operation == Operation::kFinish) return OnStatus(attempt.status);
    if (operation == Operation::kWrite) {
      attempt.writing = false;
      attempt.write_failed = !ok;
    } else if (ok) {
      OnResponse(attempt.response);
      attempt.reading = false;
    } else {
      attempt.read_failed = true;
    }
    if (attempt.read_failed && !attempt.writing) {
      attempt.rpc->Finish(&attempt.status, TagOf(Operation::kFinish));
    }
    WriteNext();
    // With nothing to hear about, the next read waits for the next write. gRPC's window update then
    // travels with that, and not in a packet of its own. After a failed write there is no next one.
    if (!untaken_.empty() || attempt.write_failed) Read();
  }

  void OnResponse(v1::ExecuteResponse& response) {
    unheard_since_.reset();
    failures_ = 0;
    while (!untaken_.empty() && untaken_.front().sequence() <= response.sequence()) {
      const v1::ExecuteRequest& batch = untaken_.front();
      untaken_bytes_ -= WeightOf(batch);
      if (batch.finish() || batch.await() != v1::ExecuteRequest::NOTHING) answer_ = response;
      untaken_.pop_front();
    }
  }

  void OnStatus(const grpc::Status& status) {
    if (transport_.IsBrokenLink(status)) {
      ++failures_;
      return Connect();
    }
    failure_ = FailureAfter(status.ok() ? std::nullopt : std::optional(transport_.ErrorOf(status)));
  }

  // As a server that is shutting down gives them.
  static constexpr int kFailuresWhileConnected = 100;

  Transport& transport_;
  const std::string client_;
  v1::Npu::Stub stub_;
  grpc::CompletionQueue queue_;
  char operations_[3] = {};  // Their addresses are the tags.
  std::unique_ptr<Attempt> attempt_;
  std::optional<Clock::time_point> unheard_since_;
  int failures_ = 0;

  std::deque<v1::ExecuteRequest> untaken_;
  uint64_t last_sequence_ = 0;
  size_t untaken_bytes_ = 0;
  size_t unanswered_bytes_ = 0;  // Sent since the last batch that gets an answer.
  std::optional<v1::ExecuteResponse> answer_;
  std::optional<Error> failure_;
};

}  // namespace

std::unique_ptr<ExecuteStream> ExecuteStream::Open(Transport& transport, std::string client) {
  if (transport.embedded()) return transport.embedded_server().OpenStream(std::move(client));
  return std::make_unique<GrpcExecuteStream>(transport, std::move(client));
}

size_t ExecuteStream::WeightOf(const v1::ExecuteRequest& batch) {
  return batch.packed().size() + kBatchOverheadBytes;
}

Error ExecuteStream::FailureAfter(const std::optional<Error>& error) {
  if (!error) return Aborted("this client has finished");
  if (error->code() == ErrorCode::kNotFound) return Aborted("this client's device is gone");
  return *error;
}

}  // namespace vnpu
