# A custom operator project in the style of the vendor's manual. This file is only ever read.
npu_op_kernel_sources(kernels OP_TYPE KeepAbove KERNEL_DIR keep KERNEL_FILE filter.cpp)
npu_op_kernel_options(kernels Totals OPTIONS -DSTEP=10)
