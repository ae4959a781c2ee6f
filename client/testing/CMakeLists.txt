# Only a header, so that it works with whichever GoogleTest the user's project links.
add_library(vnpu_testing INTERFACE)
add_library(vnpu::testing ALIAS vnpu_testing)
set_target_properties(vnpu_testing PROPERTIES EXPORT_NAME testing)
target_include_directories(vnpu_testing
                           INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(vnpu_testing INTERFACE vnpu::embed)
