#include "client/lib/stream_issuer.h"

#include <absl/cleanup/cleanup.h>

#include <atomic>
#include <mutex>

#include "client/lib/device_link.h"
#include "client/lib/execute_stream.h"
#include "client/lib/owners_lock.h"
#include "client/lib/scalar_windows.h"
#include "client/lib/sites.h"
#include "common/isa/codec.h"

namespace vnpu {
namespace {

constexpr size_t kFullBatchBytes = 16 << 10;
// Staying on the pacer's list for a while spares a busy client the cost of waking it.
constexpr int kIdleTicks = 20;

class StreamIssuer final : public Issuer, private Pacer::Client {
 public:
  StreamIssuer(std::shared_ptr<DeviceLink> link, uint32_t launch, const Role& role)
      : link_(std::move(link)),
        role_(role),
        client_(link_->Attach(launch, role)),
        full_bytes_(std::min<size_t>(kFullBatchBytes, link_->transport().chunk_bytes() / 2)),
        stream_(ExecuteStream::Open(link_->transport(), client_)) {}

  ~StreamIssuer() override {
    link_->transport().pacer().Remove(*this);
    link_->Forget(client_);
  }

  const Role& role() const override { return role_; }

  void Post(const Instruction& instruction, const Where& where) override {
    const std::lock_guard lock(lock_);
    Add(instruction, where);
    if (encoder_.bytes() + sites_.batch_bytes() >= full_bytes_) {
      Flush();
      stream_->AwaitRoom();
    }
    idle_ticks_ = 0;
    // The pacer never waits for our lock, so holding it here is safe.
    if (!paced_ && !paced_.exchange(true)) link_->transport().pacer().Add(*this);
  }

  void Call(const Instruction& instruction, Wait wait, const Where& where) override {
    if (!wait.timeout) return Post(instruction, where);
    if (*wait.timeout < Duration::zero()) throw InvalidArgument("a timeout cannot be negative");
    const std::lock_guard lock(lock_);
    Add(instruction, where);
    SetDuration(*batch_.mutable_timeout(), *wait.timeout);
    Await(v1::ExecuteRequest::CALL);
  }

  uint64_t Evaluate(const Instruction& instruction, const Where& where) override {
    Instruction asked = instruction;
    const Operand& element = instruction.operands[0];
    if (instruction.Is(Kind::kScalar, AccessOp::kRead) && !instruction.Has(kUncached)) {
      const bool aligned = element.offset % SizeOf(element.type) == 0;
      if (const std::optional<uint64_t> bits = aligned ? windows_.Find(element) : std::nullopt) {
        Post(instruction, where);
        return *bits;
      }
      asked.count = ScalarWindows::SizeFor(element);
    }
    const std::lock_guard lock(lock_);
    Add(asked, where);
    v1::ExecuteResponse answer = Await(v1::ExecuteRequest::VALUE);
    windows_.Add(element, std::move(*answer.mutable_window()));
    return answer.value();
  }

  void Fault(FindingKind kind, std::string_view message, const Where& where) override {
    const std::lock_guard lock(lock_);
    CheckUsable();
    encoder_.Add(Instruction::Of(Kind::kFault, kind), sites_.AddFault(where, message, batch_));
    Await(v1::ExecuteRequest::VALUE);
    throw Aborted(std::string(message));
  }

  void Warn(const Warning& warning, const Where& where) override {
    const std::lock_guard lock(lock_);
    CheckUsable();
    encoder_.Add(FaultFor(warning), sites_.AddFault(where, NoteFor(warning), batch_));
  }

  void Finish() override {
    const std::lock_guard lock(lock_);
    if (std::exchange(finished_, true)) return;
    batch_.set_finish(true);
    Flush();
    try {
      stream_->AwaitAnswer();
    } catch (const Aborted&) {  // NOLINT(bugprone-empty-catch)
      // Nothing more of this client will run, which is all that finishing asks for.
    }
    link_->Forget(client_);
  }

 private:
  void CheckUsable() const {
    if (finished_) throw FailedPrecondition("this client has finished");
    if (stream_->failed()) stream_->ThrowFailure();
  }

  void Add(const Instruction& instruction, const Where& where) {
    CheckUsable();
    windows_.Note(instruction);
    encoder_.Add(instruction, sites_.NumberOf(where, batch_));
  }

  void Flush() {
    batch_.set_packed(encoder_.Take());
    sites_.StartBatch();
    stream_->Send(std::exchange(batch_, {}));
  }

  v1::ExecuteResponse Await(v1::ExecuteRequest::Await how) {
    batch_.set_await(how);
    Flush();
    awaiting_ = true;
    const absl::Cleanup done = [this] { awaiting_ = false; };
    v1::ExecuteResponse answer = stream_->AwaitAnswer();
    if (answer.code() != 0) ThrowError(static_cast<ErrorCode>(answer.code()), answer.message());
    return answer;
  }

  // A long wait needs no ticks. But it may end, and a Post find us still listed, as we leave.
  bool StaysAfterAll() {
    paced_ = false;
    return !awaiting_ && !paced_.exchange(true);
  }

  bool Tick() override {
    const std::unique_lock lock(lock_, std::try_to_lock);
    if (!lock) return !awaiting_ || ++awaited_ticks_ % kIdleTicks != 0 || StaysAfterAll();
    if (encoder_.bytes() > 0 && stream_->has_room()) Flush();
    // A client that has gone quiet must still see its last batches through a broken link.
    const bool settled = ++idle_ticks_ > 1 ? stream_->Settle() : stream_->Poll();
    paced_ = !stream_->failed() && (!settled || encoder_.bytes() > 0 || idle_ticks_ < kIdleTicks);
    return paced_;
  }

  const std::shared_ptr<DeviceLink> link_;
  const Role role_;
  const std::string client_;
  const size_t full_bytes_;
  ScalarWindows windows_;
  std::atomic<bool> paced_ = false;  // It is on the pacer's list.
  std::atomic<bool> awaiting_ = false;
  unsigned awaited_ticks_ = 0;  // The pacer's own.

  OwnersLock lock_;  // Guards all below, which the pacer shares.
  std::unique_ptr<ExecuteStream> stream_;
  ClientSites sites_;
  Encoder encoder_;
  v1::ExecuteRequest batch_;
  int idle_ticks_ = 0;
  bool finished_ = false;
};

}  // namespace

std::unique_ptr<Issuer> AttachIssuer(std::shared_ptr<DeviceLink> link, uint32_t launch,
                                     const Role& role) {
  return std::make_unique<StreamIssuer>(std::move(link), launch, role);
}

}  // namespace vnpu
