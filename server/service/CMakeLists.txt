vnpu_library(service)
set_source_files_properties(directory.cc PROPERTIES
                            COMPILE_DEFINITIONS VNPU_VERSION="${PROJECT_VERSION}")
target_link_libraries(vnpu_service PUBLIC vnpu_common
                      PRIVATE vnpu_redundancy vnpu_view vnpu_messages Boost::headers fmt::fmt
                              Threads::Threads)
