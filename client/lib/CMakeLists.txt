vnpu_library(client)
target_link_libraries(vnpu_client PUBLIC vnpu_common
                      PRIVATE vnpu_wire vnpu_services fmt::fmt OpenSSL::Crypto Threads::Threads)
vnpu_hot_target(vnpu_client)
