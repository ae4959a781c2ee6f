add_modules_sources(OPTYPE affine ACLNNTYPE aclnn DEPENDENCIES elementwise)
add_kernel_sources(COMPUTE_UNITS ascend910b AUTO_SYNC false)
add_kernel_sources(KERNEL_SRC arch35/affine.cpp COMPUTE_UNITS ascend950)
