# How vnpu's own targets are compiled. Nothing here reaches a project that includes vnpu.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# Most of a source's time goes on the headers of protobuf, Boost and fmt. So a target's sources are
# compiled, and linted, in batches, and the names in their anonymous namespaces must differ.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()

find_program(VNPU_CCACHE ccache)
if(VNPU_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # With a base directory, two checkouts share one cache.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${VNPU_CCACHE})
endif()

# Applies the warnings and the include root that all of the product's source is built with.
function(vnpu_source_target target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers
                         -fno-semantic-interposition $<$<BOOL:${VNPU_WERROR}>:-Werror>)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
endfunction()

# For targets that every instruction passes through. With g++'s generic tuning, clearing one
# instruction is a `rep stos` that takes longer than decoding it. And where g++ moves two fields as
# one vector just after they were stored one by one, the processor stalls.
function(vnpu_hot_target target)
  target_compile_options(${target} PRIVATE -fno-tree-slp-vectorize
    $<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:-mtune=skylake>)
endfunction()

# Keeps sources out of the batches, as a [[gnu::flatten]] function would inline all of its own.
function(vnpu_compile_alone)
  set_source_files_properties(${ARGN} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# vnpu_library(NAME [FOLDER...]) defines the static library vnpu_NAME, also known as vnpu::NAME,
# from the .cc files directly in the given folders, or else in the calling one.
# The calling folder's include/, if it has one, holds its public headers.
function(vnpu_library name)
  set(patterns ${ARGN})
  if(NOT patterns)
    set(patterns ${CMAKE_CURRENT_SOURCE_DIR})
  endif()
  list(TRANSFORM patterns APPEND /*.cc)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  add_library(vnpu_${name} STATIC ${sources})
  add_library(vnpu::${name} ALIAS vnpu_${name})
  set_target_properties(vnpu_${name} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(vnpu_${name} PUBLIC cxx_std_20)
  vnpu_source_target(vnpu_${name})
  if(IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/include)
    target_include_directories(vnpu_${name}
                               PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  endif()
endfunction()
