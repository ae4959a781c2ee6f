vnpu_library(redundancy redundancy)
target_link_libraries(vnpu_redundancy PUBLIC vnpu_record PRIVATE fmt::fmt)

add_subdirectory(view)
