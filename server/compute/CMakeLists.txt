vnpu_library(compute . cube library)
target_link_libraries(vnpu_compute PUBLIC vnpu::common Boost::headers PRIVATE fmt::fmt Threads::Threads)
# No fused multiply-add unasked, so that every CPU rounds alike. The other two let loops vectorise.
target_compile_options(vnpu_compute PRIVATE -ffp-contract=off -fno-math-errno -fno-trapping-math)
# At -O2, GCC vectorises only loops of a known length.
set_source_files_properties(elements.cc library/family.cc library/elementwise.cc library/softmax.cc
                            PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
vnpu_compile_alone(kernels.cc)
