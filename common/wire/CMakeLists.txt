# The part of common/ that knows the protocol's messages.
vnpu_library(wire json.cc readable.cc report_merge.cc report_text.cc)
target_link_libraries(vnpu_wire PUBLIC vnpu_common vnpu_messages PRIVATE fmt::fmt)
