# A library of its own, so that a program with an embedded server needs no Prometheus.
find_package(prometheus-cpp CONFIG REQUIRED)

vnpu_library(metrics)
target_link_libraries(vnpu_metrics PRIVATE vnpu_rpc Boost::headers prometheus-cpp::core)
# Beast takes long to optimise, and a scrape is rare.
target_compile_options(vnpu_metrics PRIVATE -O0)
