vnpu_library(embed)
target_link_libraries(vnpu_embed PUBLIC vnpu_client PRIVATE vnpu_service vnpu_wire)
