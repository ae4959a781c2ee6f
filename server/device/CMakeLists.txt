vnpu_library(device state exec diagnose .)
target_link_libraries(vnpu_device PUBLIC vnpu_check vnpu_compute vnpu_wire PRIVATE fmt::fmt)
vnpu_hot_target(vnpu_device)
vnpu_compile_alone(exec/data.cc exec/flags.cc exec/legality.cc exec/pipeline.cc)
