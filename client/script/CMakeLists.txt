vnpu_library(script)
target_link_libraries(vnpu_script PUBLIC vnpu::client vnpu::common PRIVATE fmt::fmt)
