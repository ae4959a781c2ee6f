find_package(ZLIB REQUIRED)

vnpu_library(record)
target_link_libraries(vnpu_record PUBLIC vnpu_device PRIVATE fmt::fmt ZLIB::ZLIB)
