vnpu_library(cc)
target_link_libraries(vnpu_cc PRIVATE vnpu::common fmt::fmt)
