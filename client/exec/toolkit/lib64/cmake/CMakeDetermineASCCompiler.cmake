# CMake reads this when a build folder first enables ASC, and keeps what it learns.
get_filename_component(toolkit_compiler "${CMAKE_CURRENT_LIST_DIR}/../../bin/bisheng" ABSOLUTE)
set(CMAKE_ASC_COMPILER "${toolkit_compiler}" CACHE FILEPATH "The Ascend C compiler")
mark_as_advanced(CMAKE_ASC_COMPILER)
find_program(CMAKE_AR ar)
find_program(CMAKE_RANLIB ranlib)
if(NOT CMAKE_ASC_SOURCE_FILE_EXTENSIONS)
  set(CMAKE_ASC_SOURCE_FILE_EXTENSIONS asc)
endif()
configure_file("${CMAKE_CURRENT_LIST_DIR}/CMakeASCCompiler.cmake.in"
               "${CMAKE_PLATFORM_INFO_DIR}/CMakeASCCompiler.cmake" @ONLY)
set(CMAKE_ASC_COMPILER_ENV_VAR ASC)
