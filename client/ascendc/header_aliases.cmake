# The vendor spreads the basic API over many headers, and reaches each by several paths. Here it is
# all in kernel_operator.h, so each of those paths is generated as a header that includes it.

set(basic_api_headers
  kernel_basic_intf kernel_common kernel_cube_intf kernel_event kernel_log kernel_macros
  kernel_operator_intf kernel_operator_coord kernel_operator_layout kernel_operator_tensor_trait
  kernel_prof_trace_intf kernel_reg kernel_tensor kernel_tpipe kernel_type kernel_utils
  kernel_vec_intf)
foreach(family IN ITEMS
    atomic block_sync cache common data_copy determine_compute_sync dump_tensor fixpipe limits
    list_tensor mm proposal scalar set_atomic sys_var utils vec_bilinearinterpolation vec_binary
    vec_binary_scalar vec_brcb vec_cmpsel vec_createvecindex vec_duplicate vec_gather
    vec_gather_mask vec_mulcast vec_reduce vec_scatter vec_ternary_scalar vec_transpose vec_unary
    vec_vconv)
  list(APPEND basic_api_headers kernel_operator_${family}_intf)
endforeach()
foreach(family IN ITEMS binary brcb data_copy fixpipe gather mm proposal transpose unary vdeq)
  list(APPEND basic_api_headers kernel_struct_${family})
endforeach()

set(aliases
  basic_api/kernel_operator cpu_debug_launch impl/dav_c220/kernel_operator_reg_others_impl stub_def
  stub_fun tikicpulib utils/debug/asc_assert utils/debug/asc_dump utils/debug/asc_printf
  utils/debug/asc_time)
foreach(folder IN ITEMS "" basic_api/ interface/ ascendc/basic_api/interface/)
  list(TRANSFORM basic_api_headers PREPEND "${folder}" OUTPUT_VARIABLE paths)
  list(APPEND aliases ${paths})
endforeach()
foreach(name IN ITEMS algorithm cmath tuple type_traits utility)
  list(APPEND aliases std/${name} utils/std/${name})
endforeach()

# The build tree's include/vnpu-ascendc is a link to the sources, so there they go beside it.
target_include_directories(vnpu_ascendc PUBLIC $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
foreach(alias IN LISTS aliases)
  set(header ${PROJECT_BINARY_DIR}/include/${alias}.h)
  file(CONFIGURE OUTPUT ${header} CONTENT "#include <kernel_operator.h>\n")
  cmake_path(GET alias PARENT_PATH folder)
  install(FILES ${header} DESTINATION include/vnpu-ascendc/${folder})
endforeach()
