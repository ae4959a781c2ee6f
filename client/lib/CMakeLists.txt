vnpu_library(client
  connection.cc
  core.cc
  device.cc
  device_link.cc
  execute_stream.cc
  exports.cc
  launch.cc
  options.cc
  pacer.cc
  report.cc
  report_file.cc
  scalar_windows.cc
  stream_issuer.cc
  terminal.cc
  transport.cc)
target_link_libraries(vnpu_client PUBLIC vnpu_common
                      PRIVATE vnpu_wire vnpu_services fmt::fmt Threads::Threads)
vnpu_hot_target(vnpu_client)
