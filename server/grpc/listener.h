#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace vnpu {

struct Address {
  // Throws InvalidArgument, with `name` in its message, unless the text is HOST:PORT.
  static Address Parse(std::string_view name, std::string_view text);

  std::string Text() const;

  std::string host;  // An IPv6 address is in brackets.
  uint16_t port = 0;
};

// Accepts TCP connections, on a thread of its own. It goes on after the process has run out of file
// descriptors, where gRPC's own listener stops for good.
class Listener {
 public:
  // Gets a socket that does not block, and owns it.
  using OnConnection = std::function<void(int socket)>;

  // Port 0 picks one. Throws Unavailable, with the cause, if it cannot listen.
  Listener(const Address& address, OnConnection on_connection);
  ~Listener();

  // With the port that was picked.
  const Address& address() const;

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace vnpu
