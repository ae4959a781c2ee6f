#include "server/grpc/metrics/metrics.h"

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <optional>
#include <string_view>

namespace vnpu {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using boost::system::error_code;

// For a request and its answer. An idle connection is closed after that.
constexpr auto kTimeForExchange = std::chrono::seconds(10);

struct Metric {
  std::string_view name;  // A counter's ends in _total.
  std::atomic<int64_t> ServerStats::* value;
  const char* help;
};

constexpr Metric kMetrics[] = {
    {"vnpu_devices", &ServerStats::devices, "Devices that exist."},
    {"vnpu_gm_bytes", &ServerStats::gm_bytes, "GM of all devices and replays."},
    {"vnpu_recording_bytes", &ServerStats::recording_bytes, "Memory of all recordings."},
    {"vnpu_parked_calls", &ServerStats::parked_calls, "Calls that are waiting."},
    {"vnpu_leases", &ServerStats::leases, "Clients and ranks that hold a lease."},
    {"vnpu_calls_total", &ServerStats::calls_total, "Calls received."},
    {"vnpu_failed_calls_total", &ServerStats::failed_calls_total, "Calls answered with an error."},
    {"vnpu_instructions_total", &ServerStats::instructions_total, "Instructions issued."},
    {"vnpu_launches_total", &ServerStats::launches_total, "Launches started."},
    {"vnpu_findings_total", &ServerStats::findings_total, "Findings reported."},
    {"vnpu_lost_leases_total", &ServerStats::lost_leases_total, "Leases that ran out."},
};

prometheus::MetricFamily FamilyOf(std::string_view name, int64_t value, const char* help) {
  using enum prometheus::MetricType;
  prometheus::ClientMetric sample;
  sample.counter.value = sample.gauge.value = static_cast<double>(value);
  return {std::string(name), help, name.ends_with("_total") ? Counter : Gauge, {sample}};
}

std::string Render(const ServerStats& stats, const MemoryBudget& memory) {
  std::vector<prometheus::MetricFamily> families = {
      FamilyOf("vnpu_memory_bytes", memory.used(), "What is taken of the memory budget."),
      FamilyOf("vnpu_memory_budget_bytes", memory.limit(), "The memory budget.")};
  for (const auto& [name, value, help] : kMetrics) {
    families.push_back(FamilyOf(name, stats.*value, help));
  }
  return prometheus::TextSerializer().Serialize(families);
}

// One request and its answer. It lives as long as its reading or writing.
class Exchange : public std::enable_shared_from_this<Exchange> {
 public:
  Exchange(asio::thread_pool& thread, int socket) : socket_(thread, socket), deadline_(thread) {}

  void Start(const ServerStats& stats, const MemoryBudget& memory) {
    deadline_.expires_after(kTimeForExchange);
    deadline_.async_wait([weak = weak_from_this()](const error_code& /*cancelled*/) {
      if (const auto self = weak.lock()) self->socket_.cancel();
    });
    http::async_read(socket_, buffer_, request_,
                     [&, self = shared_from_this()](const error_code& error, size_t /*bytes*/) {
                       if (!error) self->Answer(stats, memory);
                     });
  }

 private:
  void Answer(const ServerStats& stats, const MemoryBudget& memory) {
    const auto target = request_.target();
    if (target.substr(0, target.find('?')) == "/metrics") {
      response_.set(http::field::content_type, "text/plain; version=0.0.4; charset=utf-8");
      response_.body() = Render(stats, memory);
    } else {
      response_.result(http::status::not_found);
    }
    response_.keep_alive(false);
    response_.prepare_payload();
    http::async_write(socket_, response_,
                      [self = shared_from_this()](const error_code&, size_t) {});
  }

  asio::posix::stream_descriptor socket_;
  asio::steady_timer deadline_;
  boost::beast::flat_buffer buffer_;
  http::request<http::empty_body> request_;
  http::response<http::string_body> response_;
};

}  // namespace

struct MetricsEndpoint::Parts {
  asio::thread_pool thread{1};
  std::optional<Listener> listener;
};

MetricsEndpoint::MetricsEndpoint(const Address& address, const ServerStats& stats,
                                 const MemoryBudget& memory)
    : parts_(std::make_unique<Parts>()) {
  parts_->listener.emplace(address, [&, &thread = parts_->thread](int socket) {
    asio::post(thread,
               [&, socket] { std::make_shared<Exchange>(thread, socket)->Start(stats, memory); });
  });
}

MetricsEndpoint::~MetricsEndpoint() = default;

const Address& MetricsEndpoint::address() const { return parts_->listener->address(); }

}  // namespace vnpu
