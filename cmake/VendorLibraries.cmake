# The vendor's libraries that hosts link. libvnpu_ascendc takes the place of them all: `vnpu cc`
# drops their -l options, and `vnpu exec` offers files of these names to other linkers.
set(VNPU_VENDOR_LIBRARIES
  acl_op_compiler acl_rt ascend_dump ascend_hal ascendalog ascendc_runtime ascendcl c_sec
  error_manager exe_graph graph graph_base mmpa nnopbase platform profapi register runtime
  tiling_api unified_dlog)
