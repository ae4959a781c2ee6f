vnpu_library(common
  chip.cc
  codec.cc
  duration.cc
  error.cc
  names.cc
  number.cc
  text.cc
  vector_names.cc)
target_link_libraries(vnpu_common PRIVATE fmt::fmt)
