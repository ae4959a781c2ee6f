# A library of its own, so that a program with an embedded server needs no Prometheus.
find_package(prometheus-cpp CONFIG REQUIRED)

vnpu_library(metrics)
target_link_libraries(vnpu_metrics PRIVATE vnpu_rpc fmt::fmt prometheus-cpp::pull)
