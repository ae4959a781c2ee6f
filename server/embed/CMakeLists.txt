vnpu_library(embed embed.cc)
target_link_libraries(vnpu_embed PUBLIC vnpu_client PRIVATE vnpu_rpc)
