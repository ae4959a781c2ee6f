vnpu_test(compute_test SOURCES compute_test.cc LIBRARIES vnpu::compute)
