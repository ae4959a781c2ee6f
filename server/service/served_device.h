#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "server/service/context.h"
#include "server/service/exports.h"
#include "server/service/launches.h"
#include "server/service/retries.h"
#include "server/service/run.h"
#include "server/service/sessions.h"

namespace vnpu::service {

// One device with all that connects it to the world: calls, clocks and ranks.
// The public methods may be called from any thread; all else runs on its strand.
class ServedDevice : public std::enable_shared_from_this<ServedDevice> {
 public:
  // What a device needs from the server that lists it.
  class Directory : public Router {
   public:
    virtual void Remove(const ServedDevice& device) = 0;
    // Offers an unnamed rank that `device` has declined to the next run that it may belong to.
    virtual void PassOn(const CallPtr& join, const ServedDevice& device) = 0;
  };

  struct Setup {
    std::string name;
    v1::DeviceSpec spec;
    // The run that it is made for, if any. It goes when that is over.
    const v1::JoinRunRequest* run = nullptr;
    // Makes it the device that always has this open launch and never goes.
    const v1::LaunchSpec* permanent_launch = nullptr;
    uint64_t serial = 0;  // Rises with each device of the server.
  };

  // It keeps itself alive until it retires. Throws if the setup is illegal.
  static std::shared_ptr<ServedDevice> Make(ServerContext& server, Directory& directory,
                                            const Setup& setup);
  ServedDevice(ServerContext& server, Directory& directory, const Setup& setup);

  const std::string& name() const { return context_.name; }
  uint64_t serial() const { return serial_; }

  // A call that finds it retired goes back to the directory.
  void Handle(CallPtr call);
  void Handle(StreamPtr stream, v1::ExecuteRequest first);
  // `deliver` gets nothing if the device has gone.
  void Summarise(std::function<void(std::optional<v1::DeviceSummary>)> deliver);
  // Fails every call that waits, then runs `done`.
  void Shutdown(const Error& error, std::function<void()> done);

 private:
  using Handler = void (ServedDevice::*)(const CallPtr&);
  struct Task {
    Handler handler;
    Strand::Length length = Strand::Length::kShort;
  };

  static Task TaskOf(const Call& call);
  template <typename Request, Handler kOperation>
  void Collective(const CallPtr& call);

  void Block(const CallPtr& call);
  void Attach(const CallPtr& call);
  void Withdraw(const CallPtr& call);
  void Finish(const CallPtr& call);
  void Renew(const CallPtr& call);
  void Create(const CallPtr& call);
  void GetState(const CallPtr& call);
  void Reset(const CallPtr& call);
  void Delete(const CallPtr& call);
  void Export(const CallPtr& call);
  void Join(const CallPtr& call);
  void Leave(const CallPtr& call);
  void Attend(const CallPtr& call);
  void Allocate(const CallPtr& call);
  void FindAllocation(const CallPtr& call);
  void Free(const CallPtr& call);
  void Write(const CallPtr& call);
  void Read(const CallPtr& call);
  void Expect(const CallPtr& call);
  void StartLaunch(const CallPtr& call);
  void EndLaunch(const CallPtr& call);
  void AwaitReport(const CallPtr& call);
  void InterruptLaunch(const CallPtr& call);

  void Begin(const std::optional<v1::JoinRunRequest>& first_rank);
  Run& TheRun();
  void Admit(const CallPtr& call, bool has_waited);
  void Readmit();
  bool Work(int64_t budget);
  void GiveUp(const std::exception_ptr& cause);
  void Retire(const Error& error);
  v1::DeviceSummary Summary() const;

  DeviceContext context_;
  Directory& directory_;
  const std::shared_ptr<Strand>& strand_ = context_.strand;
  const bool permanent_;
  const uint64_t serial_;
  Sessions sessions_{context_};
  Retries retries_;
  Launches launches_;
  Exports exports_{context_};
  std::optional<Run> run_;
  ParkedCalls arrivals_{context_};  // Ranks that the run has yet to admit or pass on.
  std::optional<Lease> next_admission_;
  std::optional<Lease> idle_;
  bool retired_ = false;
};

}  // namespace vnpu::service
