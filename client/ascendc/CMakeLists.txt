# The one shared library that compiled kernels link.
add_library(vnpu_ascendc SHARED
  headers.cc)
add_library(vnpu::ascendc ALIAS vnpu_ascendc)
vnpu_source_target(vnpu_ascendc)
target_include_directories(vnpu_ascendc PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/common/include>)
target_link_libraries(vnpu_ascendc PRIVATE vnpu::common fmt::fmt)

# The vector API.
target_sources(vnpu_ascendc PRIVATE vector.cc vector_call.cc)
