#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

namespace vnpu {

// A thread that sends what clients have posted and left in their batches, so that posting a Set and
// then joining a thread does not hang. It sleeps while there is nothing to send.
class Pacer {
 public:
  class Client {
   public:
    virtual ~Client() = default;
    // Must not block. Returns whether it wants another tick.
    virtual bool Tick() = 0;
  };

  ~Pacer();

  // Ticks `client` more than once a millisecond. The caller must hold no lock that Tick waits for.
  void Add(Client& client);
  // Returns once it is not being ticked.
  void Remove(Client& client);

 private:
  void Run();

  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<Client*> clients_;
  bool idle_ = false;  // It sleeps until a client is added.
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace vnpu
