find_package(ZLIB REQUIRED)

vnpu_library(record
  advice.cc
  batches.cc
  entries.cc
  file.cc
  launch_player.cc
  recording_device.cc
  redundancy.cc
  replay.cc
  scalar_order.cc
  sync_lines.cc
  tape.cc)
target_link_libraries(vnpu_record PUBLIC vnpu_device PRIVATE fmt::fmt ZLIB::ZLIB)
