#include "server/grpc/listener.h"

#include <fmt/core.h>
#include <netinet/tcp.h>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ip/v6_only.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <charconv>
#include <list>
#include <set>

#include "common/base/text.h"
#include "vnpu/error.h"

namespace vnpu {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

constexpr auto kPauseAfterFailure = std::chrono::milliseconds(50);
// A connection ends if the peer's machine acknowledges nothing for this long. Its kernel does that
// even for a process that is idle, so this can be far shorter than the wait for a ping's answer.
constexpr unsigned kUnacknowledgedMs = 2000;

// A wildcard stands for both IPv6 and IPv4, where the machine has the first.
void Listen(tcp::acceptor& acceptor, tcp::endpoint endpoint) {
  if (error_code no_ipv6; endpoint.address().is_unspecified()) {
    endpoint = {acceptor.open(tcp::v6(), no_ipv6) ? tcp::v4() : tcp::v6(), endpoint.port()};
    if (!no_ipv6) acceptor.set_option(asio::ip::v6_only(false));
  }
  if (!acceptor.is_open()) acceptor.open(endpoint.protocol());
  acceptor.set_option(tcp::acceptor::reuse_address(true));
  acceptor.bind(endpoint);
  acceptor.listen();
}

int Release(tcp::socket& socket) {
  error_code ignored;  // Whoever reads the socket will find that it has broken.
  ignored = socket.set_option(tcp::no_delay(true), ignored);
  ignored = socket.native_non_blocking(true, ignored);
  setsockopt(socket.native_handle(), IPPROTO_TCP, TCP_USER_TIMEOUT, &kUnacknowledgedMs,
             sizeof kUnacknowledgedMs);
  return socket.release();
}

}  // namespace

Address Address::Parse(std::string_view name, std::string_view text) {
  const size_t colon = text.rfind(':');
  if (colon != std::string_view::npos && colon > 0) {
    Address address{std::string(text.substr(0, colon))};
    const auto [end, error] = std::from_chars(text.begin() + colon + 1, text.end(), address.port);
    if (error == std::errc() && end == text.end()) return address;
  }
  throw InvalidArgument(fmt::format("{} is '{}', but must be HOST:PORT, such as 127.0.0.1:50051",
                                    name, Printable(text)));
}

std::string Address::Text() const { return fmt::format("{}:{}", host, port); }

class Listener::Parts {
 public:
  Parts(Address address, OnConnection on_connection)
      : address_(std::move(address)), on_connection_(std::move(on_connection)) {
    try {
      ListenOnEachAddress();
    } catch (const boost::system::system_error& error) {
      throw Unavailable(fmt::format("cannot listen on {}: {}", Printable(address_.Text()),
                                    error.code().message()));
    }
    for (tcp::acceptor& acceptor : acceptors_) Accept(acceptor);
  }
  ~Parts() {
    thread_.stop();
    thread_.join();
  }

  const Address& address() const { return address_; }

 private:
  // A name such as localhost may have an address that this machine lacks.
  void ListenOnEachAddress() {
    const std::string& host = address_.host;
    const bool in_brackets = host.starts_with('[') && host.ends_with(']');
    std::set<asio::ip::address> addresses;
    for (const auto& entry : tcp::resolver(thread_).resolve(
             in_brackets ? host.substr(1, host.size() - 2) : host, "0", tcp::resolver::passive)) {
      addresses.insert(entry.endpoint().address());
    }
    for (const asio::ip::address& each : addresses) {
      try {
        tcp::acceptor acceptor(thread_);
        Listen(acceptor, {each, address_.port});
        address_.port = acceptors_.emplace_back(std::move(acceptor)).local_endpoint().port();
      } catch (const boost::system::system_error& error) {
        const bool was_last_chance = acceptors_.empty() && each == *addresses.rbegin();
        if (was_last_chance || error.code() == asio::error::address_in_use) throw;
      }
    }
  }

  void Accept(tcp::acceptor& acceptor) {
    acceptor.async_accept([this, &acceptor](const error_code& error, tcp::socket socket) {
      if (!error) {
        on_connection_(Release(socket));
        return Accept(acceptor);
      }
      // The connection stays in the kernel's queue meanwhile.
      const auto pause = std::make_shared<asio::steady_timer>(thread_, kPauseAfterFailure);
      pause->async_wait([this, &acceptor, pause](const error_code&) { Accept(acceptor); });
    });
  }

  Address address_;
  const OnConnection on_connection_;
  asio::thread_pool thread_{1};
  std::list<tcp::acceptor> acceptors_;
};

Listener::Listener(const Address& address, OnConnection on_connection)
    : parts_(std::make_unique<Parts>(address, std::move(on_connection))) {}

Listener::~Listener() = default;

const Address& Listener::address() const { return parts_->address(); }

}  // namespace vnpu
