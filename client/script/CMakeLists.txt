vnpu_library(script
  command.cc
  command_parser.cc
  expression.cc
  interpreter.cc
  lines.cc
  parser.cc
  player.cc
  roster.cc
  section_builder.cc
  words.cc)
target_link_libraries(vnpu_script PUBLIC vnpu::client vnpu::common PRIVATE fmt::fmt)
