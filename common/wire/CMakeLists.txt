# The part of common/ that knows the protocol's messages.
vnpu_library(wire)
target_link_libraries(vnpu_wire PUBLIC vnpu_common vnpu_messages PRIVATE fmt::fmt)
