#include "server/grpc/metrics/metrics.h"

#include <fmt/core.h>
#include <prometheus/collectable.h>
#include <prometheus/exposer.h>
#include <prometheus/metric_family.h>

#include <string_view>

#include "vnpu/error.h"

namespace vnpu {
namespace {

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

class Collector : public prometheus::Collectable {
 public:
  explicit Collector(const ServerStats& stats) : stats_(stats) {}

  std::vector<prometheus::MetricFamily> Collect() const override {
    std::vector<prometheus::MetricFamily> families;
    for (const auto& [name, value, help] : kMetrics) {
      using enum prometheus::MetricType;
      prometheus::ClientMetric sample;
      sample.counter.value = sample.gauge.value = static_cast<double>(stats_.*value);
      families.push_back(
          {std::string(name), help, name.ends_with("_total") ? Counter : Gauge, {sample}});
    }
    return families;
  }

 private:
  const ServerStats& stats_;
};

}  // namespace

MetricsEndpoint::MetricsEndpoint(const std::string& host, int port, const ServerStats& stats)
    : collector_(std::make_shared<Collector>(stats)) {
  const std::string address = fmt::format("{}:{}", host, port);
  try {
    exposer_ = std::make_unique<prometheus::Exposer>(address);
  } catch (const std::exception&) {
    throw Unavailable(
        fmt::format("cannot serve metrics on {}: it is in use, or not this machine's", address));
  }
  exposer_->RegisterCollectable(collector_);
}

MetricsEndpoint::~MetricsEndpoint() {
  exposer_->RemoveCollectable(collector_);
  // Its HTTP server takes up to two seconds to stop, so it is left for the process's end.
  [[maybe_unused]] static const prometheus::Exposer* volatile left_running = nullptr;
  left_running = exposer_.release();
}

int MetricsEndpoint::port() const { return exposer_->GetListeningPorts().at(0); }

}  // namespace vnpu
