#include "tests/client/cutting_proxy.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace vnpu {
namespace {

int Checked(int result) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), "proxy");
  return result;
}

int NewSocket() { return Checked(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)); }

sockaddr_in Loopback(uint16_t port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

sockaddr* Generic(sockaddr_in& address) { return reinterpret_cast<sockaddr*>(&address); }

}  // namespace

CuttingProxy::CuttingProxy(const std::string& server_address, uint32_t seed)
    : server_port_(std::stoi(server_address.substr(server_address.rfind(':') + 1))),
      listener_(NewSocket()),
      random_(seed) {
  sockaddr_in address = Loopback(0);
  socklen_t size = sizeof address;
  Checked(bind(listener_, Generic(address), size));
  Checked(listen(listener_, SOMAXCONN));
  Checked(getsockname(listener_, Generic(address), &size));
  address_ = "127.0.0.1:" + std::to_string(ntohs(address.sin_port));
  thread_ = std::thread(&CuttingProxy::Run, this);
}

CuttingProxy::~CuttingProxy() {
  shutdown(listener_, SHUT_RDWR);
  thread_.join();
  close(listener_);
  for (const int socket : sockets_) close(socket);
}

void CuttingProxy::Accept() {
  const int client = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC);
  if (client < 0) return;
  const int server = NewSocket();
  sockaddr_in address = Loopback(server_port_);
  // If this fails, so does the first read.
  static_cast<void>(connect(server, Generic(address), sizeof address));
  for (const int socket : {client, server}) {
    const int on = 1;
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    sockets_.push_back(socket);
  }
}

bool CuttingProxy::Forward(int from, int to) {
  char buffer[1 << 16];
  ssize_t size = read(from, buffer, sizeof buffer);
  if (size <= 0) return false;
  if (down_) {
    ++refusals_;
    return false;
  }
  const bool cut = cuts_ < ordered_ && random_() % 3 == 0;
  if (cut) {
    ++cuts_;
    // A request that arrives whole and is never answered matters as much as a torn one.
    if (random_() % 2 == 0) size = static_cast<ssize_t>(random_() % size);
  }
  return send(to, buffer, size, MSG_NOSIGNAL) == size && !cut;
}

void CuttingProxy::Run() {
  while (true) {
    std::vector<pollfd> polled;
    polled.reserve(sockets_.size() + 1);
    for (const int socket : sockets_) polled.push_back({socket, POLLIN, 0});
    polled.push_back({listener_, POLLIN, 0});
    if (poll(polled.data(), polled.size(), -1) < 0) continue;
    if ((polled.back().revents & POLLHUP) != 0) return;

    sockets_.clear();
    for (size_t i = 0; i + 1 < polled.size(); i += 2) {
      const pollfd &a = polled[i], &b = polled[i + 1];
      if ((a.revents == 0 || Forward(a.fd, b.fd)) && (b.revents == 0 || Forward(b.fd, a.fd))) {
        sockets_.insert(sockets_.end(), {a.fd, b.fd});
      } else {
        close(a.fd);
        close(b.fd);
      }
    }
    if (polled.back().revents != 0) Accept();
  }
}

}  // namespace vnpu
