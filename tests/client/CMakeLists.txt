vnpu_test(client_test SOURCES client_test.cc cutting_proxy.cc embedded_test.cc
          execute_stream_test.cc kept_threads_test.cc
          LIBRARIES vnpu::client vnpu::embed vnpu::rpc vnpu_services)
# Its 100,000 blocking handoffs take minutes on a loaded machine.
set_tests_properties(client_test PROPERTIES TIMEOUT 1800)

vnpu_test(stock_stub_test SOURCES stock_stub_test.cc LIBRARIES vnpu::rpc vnpu_services)

vnpu_test(fixture_test SOURCES fixture_test.cc LIBRARIES vnpu::testing)
