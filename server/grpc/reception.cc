#include "server/grpc/reception.h"

#include <fmt/core.h>

#include <string_view>

namespace vnpu::rpc {
namespace {

using service::Message;

std::string_view Header(const grpc::ServerContext& context, const char* name) {
  const auto found = context.client_metadata().find(name);
  if (found == context.client_metadata().end()) return {};
  return {found->second.data(), found->second.size()};
}

// Takes as long wherever the two differ.
bool IsSameSecret(std::string_view given, std::string_view secret) {
  size_t difference = given.size() ^ secret.size();
  for (size_t i = 0; i < given.size(); ++i) difference |= given[i] ^ secret[i % secret.size()];
  return difference == 0;
}

}  // namespace

grpc::Status Reception::Admit(const grpc::ServerContext& context) const {
  ++stats.calls_total;
  // This comes first, because a restarted server may have made up a new token.
  const std::string_view expected = Header(context, "vnpu-incarnation");
  if (!expected.empty() && expected != incarnation) {
    ++stats.failed_calls_total;
    return {grpc::DATA_LOSS, "the server was restarted, and its devices are gone"};
  }
  if (!token.empty() && !IsSameSecret(Header(context, "authorization"), "Bearer " + token)) {
    return StatusOf(Unauthenticated(
        "the token is missing or wrong; send 'authorization: Bearer TOKEN', or set VNPU_TOKEN"));
  }
  return grpc::Status::OK;
}

grpc::Status Reception::Parse(grpc::ByteBuffer& bytes, bool is_bulky, Message& request) const {
  const auto size = static_cast<int64_t>(bytes.Length());
  std::optional<Error> error = service::RefusalOfSize(request, size, is_bulky, max_message_bytes);
  if (!error && !grpc::SerializationTraits<Message>::Deserialize(&bytes, &request).ok()) {
    error = InvalidArgument(fmt::format("the message is not a {}", request.GetTypeName()));
  }
  bytes.Clear();
  return StatusOf(error);
}

grpc::Status Reception::StatusOf(const std::optional<Error>& error) const {
  if (!error) return grpc::Status::OK;
  ++stats.failed_calls_total;
  return {static_cast<grpc::StatusCode>(error->code()), service::StatusMessage(error->what())};
}

void Reception::AwaitNoCalls() {
  std::unique_lock lock(mutex);
  no_calls.wait(lock, [&] { return calls == 0; });
}

}  // namespace vnpu::rpc
