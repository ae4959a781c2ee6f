vnpu_library(common base isa isa/library)
target_link_libraries(vnpu_common PRIVATE fmt::fmt)

add_subdirectory(wire)
