vnpu_library(common
  chip.cc
  codec.cc
  describe.cc
  duration.cc
  error.cc
  file.cc
  names.cc
  number.cc
  text.cc
  vector_names.cc)
target_link_libraries(vnpu_common PRIVATE fmt::fmt)

add_subdirectory(wire)
