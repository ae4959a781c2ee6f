vnpu_test(compute_test SOURCES compute_test.cc library_test.cc strict_test.cc vector_test.cc
          LIBRARIES vnpu::compute)
vnpu_test(cube_test SOURCES cube_load_test.cc cube_product_test.cc rearrange_test.cc
          cube_client_test.cc LIBRARIES vnpu::compute vnpu::embed)
vnpu_test(table_test SOURCES table_test.cc wire_numbers_test.cc LIBRARIES vnpu::wire)
target_compile_definitions(table_test PRIVATE VNPU_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
vnpu_test(options_test SOURCES options_test.cc LIBRARIES vnpu::client)
vnpu_test(script_test SOURCES script_test.cc LIBRARIES vnpu::script)
vnpu_test(rewriter_test SOURCES local_arrays_test.cc rewriter_test.cc LIBRARIES vnpu::cc vnpu::common)

add_library(vnpu_test_model STATIC model/generator.cc model/program.cc model/reference.cc
                                   model/rig.cc)
# Clang takes `using enum` in two of them for a redeclaration.
set_target_properties(vnpu_test_model PROPERTIES UNITY_BUILD OFF)
target_include_directories(vnpu_test_model PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(vnpu_test_model PUBLIC vnpu::device PRIVATE fmt::fmt)
vnpu_test(order_test SOURCES order_test.cc read_log_test.cc scalar_log_test.cc model/heap.cc
          LIBRARIES vnpu_test_model)
vnpu_test(device_test SOURCES device_test.cc placements_test.cc LIBRARIES vnpu_test_model)
vnpu_test(redundancy_test SOURCES redundancy_test.cc LIBRARIES vnpu_test_model vnpu::redundancy)
vnpu_test(threads_test SOURCES threads_test.cc LIBRARIES vnpu_test_model vnpu::record)
vnpu_test(common_test SOURCES common_test.cc LIBRARIES vnpu::wire)
