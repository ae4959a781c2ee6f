# The program that runs an operator's host code for load_op, and the headers of that code. They are
# apart from the runtime's, so that no kernel's digest depends on them.
file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(vnpu_op_host ${sources})
vnpu_source_target(vnpu_op_host)
target_include_directories(vnpu_op_host PRIVATE include)
target_compile_options(vnpu_op_host PRIVATE -O0)  # It runs for a millisecond.
target_link_libraries(vnpu_op_host PRIVATE vnpu::ascendc vnpu::common fmt::fmt ${CMAKE_DL_LIBS})
set_target_properties(vnpu_op_host PROPERTIES
  OUTPUT_NAME op-host ENABLE_EXPORTS ON INSTALL_RPATH $ORIGIN/..
  RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib/vnpu>)

set(headers ${PROJECT_BINARY_DIR}/include/vnpu-op-host)
file(MAKE_DIRECTORY ${headers})
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/include/vnpu ${headers}/vnpu SYMBOLIC)

# framework_paths(HEADER PATH...) makes each PATH.h include vnpu/op_host/HEADER.h.
function(framework_paths header)
  foreach(path IN LISTS ARGN)
    file(CONFIGURE OUTPUT ${headers}/${path}.h CONTENT "#include <vnpu/op_host/${header}.h>\n")
  endforeach()
endfunction()

framework_paths(prelude
  register/device_op_impl_registry register/op_config_registry register/op_def
  register/op_def_registry register/op_impl_registry register/register_types
  graph/ascend_string graph/error_codes graph/ge_error_codes graph/operator graph/utils/type_utils
  platform/platform_ascendc platform/platform_info platform/platform_info_def
  platform/platform_infos_def platform/soc_spec)
foreach(name IN ITEMS
    compute_node_info continuous_vector extended_kernel_context infer_datatype_context
    infer_shape_context infer_shape_range_context kernel_run_context runtime_attrs shape
    storage_format storage_shape tensor tiling_context tiling_data tiling_parse_context)
  framework_paths(prelude runtime/${name} exe_graph/runtime/${name})
endforeach()
framework_paths(prototype graph/operator_reg)
framework_paths(log log/log log/error_code op_common/log/log utils/log/asc_cpu_log)
foreach(folder IN ITEMS "" op_host/ op_common/op_host/)
  framework_paths(math_utilities ${folder}util/math_util)
  framework_paths(platform_utilities ${folder}util/platform_util)
  framework_paths(shape_utilities ${folder}util/shape_util)
  framework_paths(inference_utilities
    ${folder}infershape_broadcast_util ${folder}infershape_elewise_util)
endforeach()

if(VNPU_INSTALL)
  install(TARGETS vnpu_op_host RUNTIME DESTINATION lib/vnpu COMPONENT development)
  install(DIRECTORY ${headers} DESTINATION include COMPONENT development PATTERN vnpu EXCLUDE)
  install(DIRECTORY include/ DESTINATION include/vnpu-op-host COMPONENT development)
endif()
