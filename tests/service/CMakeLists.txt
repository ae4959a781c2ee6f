# It links no gRPC: a transport is all that the service leaves out.
vnpu_test(service_test SOURCES caller.cc members_test.cc memory_test.cc service_test.cc
          LIBRARIES vnpu::service vnpu_messages)
