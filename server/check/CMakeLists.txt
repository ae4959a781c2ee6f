vnpu_library(check
  allow.cc
  clock.cc
  findings.cc
  memory_checker.cc
  race_advice.cc
  scalar_cache.cc
  shadow.cc
  sites.cc
  wait_graph.cc)
target_link_libraries(vnpu_check PUBLIC vnpu_common Boost::headers PRIVATE vnpu_messages fmt::fmt)
vnpu_hot_target(vnpu_check)
