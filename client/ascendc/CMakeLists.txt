# The one shared library that compiled kernels link. It holds the client and the embedded server.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_library(vnpu_ascendc SHARED ${sources})
add_library(vnpu::ascendc ALIAS vnpu_ascendc)
vnpu_source_target(vnpu_ascendc)
target_include_directories(vnpu_ascendc PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/common/include>)
target_link_libraries(vnpu_ascendc PRIVATE vnpu::embed vnpu::client vnpu::common fmt::fmt)
# Its signal and exit handlers must outlive a dlclose, and what it holds is its own affair.
target_link_options(vnpu_ascendc PRIVATE LINKER:-z,nodelete LINKER:--exclude-libs,ALL
                    LINKER:-Bsymbolic-functions)

# Its layouts are compiled into programs, so each needs the very version that it was built with.
set_target_properties(vnpu_ascendc PROPERTIES SOVERSION ${PROJECT_VERSION})

# libbacktrace comes with g++, in a folder that other compilers and linters do not search.
find_program(VNPU_GXX g++ REQUIRED)
execute_process(COMMAND ${VNPU_GXX} -print-file-name= OUTPUT_VARIABLE gcc_folder
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_file(VNPU_BACKTRACE_HEADER backtrace.h HINTS ${gcc_folder}/include REQUIRED)
find_library(VNPU_BACKTRACE_LIBRARY backtrace HINTS ${gcc_folder} REQUIRED)
set_source_files_properties(host/source_line.cc PROPERTIES
  COMPILE_DEFINITIONS VNPU_BACKTRACE_HEADER="${VNPU_BACKTRACE_HEADER}")
target_link_libraries(vnpu_ascendc PRIVATE ${VNPU_BACKTRACE_LIBRARY} ${CMAKE_DL_LIBS})

# The build tree has an installation's include/ and lib/, which is where `vnpu cc` looks.
set_target_properties(vnpu_ascendc PROPERTIES
  EXPORT_NAME ascendc
  LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib>)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include/vnpu-ascendc
     SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/common/include/vnpu ${PROJECT_BINARY_DIR}/include/vnpu
     SYMBOLIC)

include(${PROJECT_SOURCE_DIR}/cmake/vnpu-ascendc.cmake)
