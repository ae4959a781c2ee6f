vnpu_library(cc)
target_link_libraries(vnpu_cc PRIVATE vnpu::common Boost::headers fmt::fmt)

include(${PROJECT_SOURCE_DIR}/cmake/VendorLibraries.cmake)
list(JOIN VNPU_VENDOR_LIBRARIES "\",\"" quoted)
set_source_files_properties(arguments.cc PROPERTIES
  COMPILE_DEFINITIONS VNPU_VENDOR_LIBRARIES="${quoted}")
add_subdirectory(instrument)
