#include "server/service/executor.h"

#include <algorithm>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <cfenv>
#include <thread>

namespace vnpu::service {
namespace {

namespace asio = boost::asio;

class AsioTimer : public Executor::Timer {
 public:
  AsioTimer(asio::thread_pool& clock, std::function<void()> on_time)
      : timer_(clock), on_time_(std::move(on_time)) {}

  void Set(TimePoint when) override {
    timer_.expires_at(when);
    timer_.async_wait([on_time = on_time_](const boost::system::error_code& cancelled) {
      if (!cancelled) on_time();
    });
  }

 private:
  asio::steady_timer timer_;
  std::function<void()> on_time_;
};

}  // namespace

struct Executor::Threads {
  // Only keeps time: a timer that is due takes its turn on the workers. It is declared first
  // because work that is dropped unrun may own timers.
  asio::thread_pool clock{1};
  asio::thread_pool workers{std::clamp(std::thread::hardware_concurrency(), 4U, 32U)};
};

Executor::Executor() : threads_(std::make_unique<Threads>()) {}

Executor::~Executor() { Stop(); }

void Executor::Stop() {
  threads_->clock.stop();
  threads_->clock.join();
  threads_->workers.stop();
  threads_->workers.join();
}

void Executor::Post(std::function<void()> work) {
  asio::post(threads_->workers, [work = std::move(work)] {
    fesetmode(FE_DFL_MODE);  // A thread starts with the rounding of whoever started it.
    work();
  });
}

std::unique_ptr<Executor::Timer> Executor::MakeTimer(std::function<void()> on_time) {
  return std::make_unique<AsioTimer>(threads_->clock,
                                     [this, on_time = std::move(on_time)] { Post(on_time); });
}

}  // namespace vnpu::service
