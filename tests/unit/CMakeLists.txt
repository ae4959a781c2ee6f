vnpu_test(compute_test SOURCES compute_test.cc LIBRARIES vnpu::compute)
vnpu_test(options_test SOURCES options_test.cc LIBRARIES vnpu::client)
vnpu_test(script_test SOURCES script_test.cc LIBRARIES vnpu::script)
vnpu_test(rewriter_test SOURCES rewriter_test.cc LIBRARIES vnpu::cc vnpu::common)
