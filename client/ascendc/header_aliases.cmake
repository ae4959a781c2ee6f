# The vendor spreads the basic API over many headers, and reaches each by several paths. Here it is
# all in kernel_operator.h, so each of those paths is generated as a header that includes it.

set(basic_api_headers
  kernel_basic_intf kernel_common kernel_cube_intf kernel_event kernel_log kernel_macros
  kernel_operator_intf kernel_operator_coord kernel_operator_layout kernel_operator_tensor_trait
  kernel_prof_trace_intf kernel_reg kernel_tensor kernel_tpipe kernel_type kernel_utils
  kernel_vec_intf)
foreach(family IN ITEMS
    atomic block_sync cache common data_copy determine_compute_sync dump_tensor fixpipe limits
    mm proposal scalar set_atomic sys_var utils vec_bilinearinterpolation vec_binary
    vec_binary_scalar vec_brcb vec_cmpsel vec_createvecindex vec_duplicate vec_gather
    vec_gather_mask vec_mulcast vec_reduce vec_scatter vec_ternary_scalar vec_transpose vec_unary
    vec_vconv)
  list(APPEND basic_api_headers kernel_operator_${family}_intf)
endforeach()
foreach(family IN ITEMS binary brcb data_copy fixpipe gather mm proposal transpose unary vdeq)
  list(APPEND basic_api_headers kernel_struct_${family})
endforeach()

# alias_headers(HEADER PATH...) makes each PATH.h include HEADER.
function(alias_headers header)
  foreach(path IN LISTS ARGN)
    # The build tree's include/vnpu-ascendc is a link to the sources, so there they go beside it.
    set(alias ${PROJECT_BINARY_DIR}/include/${path}.h)
    file(CONFIGURE OUTPUT ${alias} CONTENT "#include <${header}>\n")
    cmake_path(GET path PARENT_PATH folder)
    install(FILES ${alias} DESTINATION include/vnpu-ascendc/${folder})
  endforeach()
endfunction()
target_include_directories(vnpu_ascendc PUBLIC $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)

alias_headers(kernel_operator.h ${basic_api_headers}
  cpu_debug_launch impl/dav_c220/kernel_operator_reg_others_impl stub_def stub_fun tikicpulib
  utils/debug/asc_assert utils/debug/asc_dump utils/debug/asc_printf utils/debug/asc_time)
alias_headers(vnpu/ascendc/tensor_list.h kernel_operator_list_tensor_intf)
foreach(folder IN ITEMS basic_api interface ascendc/basic_api/interface)
  list(TRANSFORM basic_api_headers PREPEND ${folder}/ OUTPUT_VARIABLE paths)
  alias_headers(kernel_operator.h ${paths} ${folder}/kernel_operator)
  alias_headers(vnpu/ascendc/tensor_list.h ${folder}/kernel_operator_list_tensor_intf)
endforeach()
foreach(name IN ITEMS acos asin atan axpy cos erf exp log power sign sin sinh tan tanh)
  alias_headers(kernel_operator.h adv_api/math/${name} lib/math/kernel_operator_${name}_intf)
  alias_headers(tiling/tiling_api.h
    adv_api/math/${name}_tiling lib/math/${name}_tiling)
endforeach()
alias_headers(kernel_operator.h adv_api/reduce/reduce adv_api/reduce/sum adv_api/sort/sort
  lib/sigmoid/kernel_operator_sigmoid_intf)
foreach(name IN ITEMS algorithm cmath tuple type_traits utility)
  alias_headers(kernel_operator.h std/${name} utils/std/${name})
endforeach()

alias_headers(lib/matmul_intf.h adv_api/matmul/matmul adv_api/matmul_intf lib/matmul/constant_tiling
  lib/matmul/matmul lib/matmul/matmul_intf lib/matmul/tiling lib/matrix/matmul/matmul
  lib/matrix/matmul/tiling)
alias_headers(tiling/tiling_api.h lib/matmul/bmm_tiling lib/matmul/matmul_tiling)
