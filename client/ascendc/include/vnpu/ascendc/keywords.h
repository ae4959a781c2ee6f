// The words that the vendor's compiler adds to C++, and the macros that name the chip.
#pragma once

#ifdef __VNPU_CC__
// These survive preprocessing, for the rewriter to read and remove.
#define __global__ __global__
#define __aicore__ __aicore__
#define __kfc_workspace__ __kfc_workspace__
#define __local_mem__ __local_mem__
#define __vector__ __vector__
#define __cube__ __cube__
#define __mix__ __mix__
#define __ubuf__ __ubuf__
#define __cbuf__ __cbuf__
#define __ca__ __ca__
#define __cb__ __cb__
#define __cc__ __cc__
#define __biasbuf__ __biasbuf__
#define __fbuf__ __fbuf__
#else
#define __global__
#define __aicore__
#define __kfc_workspace__
#define __local_mem__
#define __vector__
#define __cube__ _Pragma("GCC error \"compile __cube__ kernels with vnpu cc\"")
#define __mix__(...) _Pragma("GCC error \"compile __mix__ kernels with vnpu cc\"")
#define __ubuf__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __biasbuf__
#define __fbuf__
#endif

#define __host__
#define __host_aicore__
#define __forceinline__ inline
#define __BLOCK_LOCAL__ thread_local
#define __schedmode__(mode)
#define __inout_pipe__(...)
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __simd_vf__
#define __simd_callee__

#define __gm__
#define __ssbuf__
#define __tiling_data_ptr__

// Portable headers test this to learn that the words above exist.
#define __CCE__ 1

#ifndef __NPU_ARCH__
#define __NPU_ARCH__ 2201
#endif

// vnpu cc compiles a source once more, with __VNPU_CUBE__, if it tests for the kind of core.
#if __NPU_ARCH__ == 3510
#define __CCE_AICORE__ 310
#define __DAV_C310__ 1
#ifdef __VNPU_CUBE__
#define __DAV_C310_CUBE__ 1
#define __DAV_CUBE__ 1
#else
#define __DAV_C310_VEC__ 1
#define __DAV_VEC__ 1
#endif
#elif __NPU_ARCH__ == 2201
#define __CCE_AICORE__ 220
#define __DAV_C220__ 1
#ifdef __VNPU_CUBE__
#define __DAV_C220_CUBE__ 1
#define __DAV_CUBE__ 1
#else
#define __DAV_C220_VEC__ 1
#define __DAV_VEC__ 1
#endif
#elif __NPU_ARCH__ == 2002
#define __CCE_AICORE__ 200
#define __DAV_M200__ 1
#elif __NPU_ARCH__ == 1001
#define __CCE_AICORE__ 100
#define __DAV_C100__ 1
#else
#define __CCE_AICORE__ 300
#define __DAV_M300__ 1
#endif

// The two switches for a CPU build mean the same, and a project's files may test either.
#if defined(__CCE_KT_TEST__) && !defined(ASCENDC_CPU_DEBUG)
#define ASCENDC_CPU_DEBUG 1
#elif defined(ASCENDC_CPU_DEBUG) && !defined(__CCE_KT_TEST__)
#define __CCE_KT_TEST__ 1
#endif
