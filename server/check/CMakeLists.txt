vnpu_library(check)
target_link_libraries(vnpu_check PUBLIC vnpu_common Boost::headers PRIVATE vnpu_messages fmt::fmt)
vnpu_hot_target(vnpu_check)
vnpu_compile_alone(shadow.cc)
