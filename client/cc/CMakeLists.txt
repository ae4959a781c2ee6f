vnpu_library(cc
  arguments.cc
  driver.cc
  rewriter.cc
  tokens.cc)
target_link_libraries(vnpu_cc PRIVATE vnpu::common fmt::fmt)
