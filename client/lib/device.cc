#include "vnpu/device.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <cstring>

#include "client/lib/baseline_file.h"
#include "client/lib/device_link.h"
#include "client/lib/job.h"
#include "client/lib/old_server.h"
#include "client/lib/sites.h"
#include "common/base/text.h"
#include "common/isa/chip.h"
#include "common/isa/names.h"
#include "common/wire/readable.h"

namespace vnpu {
namespace {

Tensor TensorOf(const v1::Allocation& allocation, DataType type) {
  return {Memory::GM,       type, allocation.id(), 0, allocation.size() / SizeOf(type),
          allocation.size()};
}

uint32_t AllocationOf(const Tensor& tensor) {
  if (tensor.memory != Memory::GM) throw InvalidArgument("the host can reach only GM");
  return tensor.allocation;
}

void RequireRoom(const Tensor& tensor, int64_t bytes) {
  if (bytes <= tensor.bytes()) return;
  throw InvalidArgument(
      fmt::format("{} bytes are more than the tensor's {}", bytes, tensor.bytes()));
}

std::string BytesOf(Number value, DataType type) {
  const uint64_t bits = value.ToBits(type);
  return {reinterpret_cast<const char*>(&bits), static_cast<size_t>(SizeOf(type))};
}

// Calls `read` with a request for each piece, and with the bytes to lend for it.
template <typename Read>
void ReadInPieces(const DeviceLink& link, const Tensor& from, std::span<std::byte> bytes,
                  Read read) {
  RequireRoom(from, std::ssize(bytes));
  const int64_t chunk = link.transport().chunk_bytes();
  for (int64_t done = 0; done < std::ssize(bytes); done += chunk) {
    v1::ReadMemoryRequest request;
    request.set_device(link.options().device);
    request.set_allocation(AllocationOf(from));
    request.set_offset(from.offset + done);
    request.set_size(std::min(chunk, std::ssize(bytes) - done));
    if (link.transport().embedded()) {
      read(request, {.destination = bytes.subspan(done, request.size())});
      continue;
    }
    const v1::ReadMemoryResponse response = read(request, {});
    if (std::ssize(response.data()) != request.size()) {
      throw FailedPrecondition("the ranks have parted ways: they read different amounts of GM");
    }
    std::memcpy(&bytes[done], response.data().data(), response.data().size());
  }
}

v1::LaunchSpec SpecOf(const LaunchOptions& options) {
  if (options.blocks < 1)
    throw InvalidArgument(fmt::format("blocks is {}; it must be 1 or more", options.blocks));
  if (options.queue_depth < 1) throw InvalidArgument("queue_depth must be 1 or more");
  if (options.open && options.roster) throw InvalidArgument("an open launch has no roster");
  v1::LaunchSpec spec;
  spec.set_blocks(options.blocks);
  spec.set_kernel(std::string(Name(options.kernel)));
  spec.set_autosync(options.autosync);
  spec.set_footprint(options.footprint);
  spec.set_queue_depth(options.queue_depth);
  spec.set_schedule(Printable(options.schedule));
  if (options.seed) spec.set_seed(*options.seed);
  if (options.timeout) SetDuration(*spec.mutable_timeout(), *options.timeout);
  for (const std::string& rule : options.allow) spec.add_allow(Printable(rule));
  for (const std::string& check : options.checks) spec.add_checks(Printable(check));
  if (options.open) return spec;
  spec.mutable_roster()->set_all_cores(!options.roster);
  for (const Role& role : options.roster.value_or(std::vector<Role>())) {
    v1::Role& client = *spec.mutable_roster()->add_clients();
    client.set_core(role.core);
    client.set_core_kind(static_cast<v1::CoreKind>(role.kind));
    client.set_pipe(static_cast<v1::Pipe>(role.pipe));
  }
  return spec;
}

// This rank's part of the roster, dealt round-robin, in the order in which the blocks start.
std::vector<Role> ShareOf(const LaunchOptions& options, const Topology& topology,
                          const RunOptions& run) {
  std::vector<Role> share;
  const int clients = options.open     ? 0
                      : options.roster ? std::ssize(*options.roster)
                                       : topology.cores();
  for (int i = run.rank; i < clients; i += run.ranks) {
    share.push_back(options.roster ? (*options.roster)[i]
                                   : Role{topology.IndexOf(i), Pipe::kNone, topology.KindOf(i)});
  }
  std::ranges::stable_sort(share, {},
                           [&](const Role& role) { return topology.Find(role.kind, role.core); });
  return share;
}

}  // namespace

Device::Device(std::shared_ptr<DeviceLink> link) : link_(std::move(link)) {}

Device::~Device() {
  try {
    if (link_) Close();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "vnpu: %s\n", error.what());
  }
}

const std::string& Device::name() const { return link_->options().device; }

Tensor Device::Allocate(DataType type, int64_t size, const std::string& name, Fill fill) {
  if (size < 0 || size > INT64_MAX / SizeOf(type)) {
    throw InvalidArgument(fmt::format("{} elements cannot be allocated", size));
  }
  v1::AllocateRequest request;
  request.set_size(size * SizeOf(type));
  request.set_name(Printable(name));
  request.set_uninitialized(fill == Fill::kUninitialized);
  return TensorOf(link_->HostCall<v1::Allocation>("Allocate", request), type);
}

Tensor Device::FindAllocation(const std::string& name, DataType type) {
  v1::FindAllocationRequest request;
  request.set_name(Printable(name));
  return TensorOf(link_->HostCall<v1::Allocation>("FindAllocation", request), type);
}

void Device::Free(const Tensor& allocation) {
  if (allocation.offset != 0 || allocation.size != allocation.limit / SizeOf(allocation.type)) {
    throw InvalidArgument("only a whole allocation can be freed, not a slice of one");
  }
  v1::FreeRequest request;
  request.set_allocation(AllocationOf(allocation));
  link_->HostCall<v1::Done>("Free", request);
}

void Device::Write(const Tensor& to, std::span<const std::byte> bytes) {
  RequireRoom(to, std::ssize(bytes));
  const int64_t chunk = link_->transport().chunk_bytes();
  for (int64_t done = 0; done < std::ssize(bytes); done += chunk) {
    v1::WriteMemoryRequest request;
    request.set_allocation(AllocationOf(to));
    request.set_offset(to.offset + done);
    const auto piece = bytes.subspan(done, std::min(chunk, std::ssize(bytes) - done));
    LentBytes lent;
    if (link_->transport().embedded()) {
      lent.source = piece;
    } else if (link_->options().rank == 0) {
      request.set_data(piece.data(), piece.size());
    }
    request.mutable_step()->set_digest(DigestOfData(link_->options(), piece));
    link_->HostCall<v1::Done>("WriteMemory", request, lent);
  }
}

void Device::Read(const Tensor& from, std::span<std::byte> bytes) {
  ReadInPieces(*link_, from, bytes, [&](v1::ReadMemoryRequest& request, LentBytes lent) {
    return link_->HostCall<v1::ReadMemoryResponse>("ReadMemory", request, lent);
  });
}

void Device::Peek(const Tensor& from, std::span<std::byte> bytes) const {
  ReadInPieces(*link_, from, bytes, [&](const v1::ReadMemoryRequest& request, LentBytes lent) {
    return link_->Call<v1::ReadMemoryResponse>("ReadMemory", request, lent);
  });
}

void Device::FillWith(const Tensor& to, Number value) {
  if (to.size == 0) return;
  v1::WriteMemoryRequest request;
  request.set_allocation(AllocationOf(to));
  request.set_offset(to.offset);
  request.set_data(BytesOf(value, to.type));
  request.set_repeat(to.size);
  request.mutable_step()->set_digest(
      DigestOfData(link_->options(), std::as_bytes(std::span(request.data()))));
  link_->HostCall<v1::Done>("WriteMemory", request);
}

std::vector<double> Device::ReadValues(const Tensor& from) {
  if (from.size < 0) throw InvalidArgument("the tensor's size is negative");
  std::vector<std::byte> bytes(from.bytes());
  Read(from, bytes);
  std::vector<double> values;
  values.reserve(from.size);
  for (size_t at = 0; at < bytes.size(); at += SizeOf(from.type)) {
    uint64_t bits = 0;
    std::memcpy(&bits, &bytes[at], SizeOf(from.type));
    values.push_back(Number::FromBits(from.type, bits).ToDouble());
  }
  return values;
}

Report Device::Expect(const Tensor& tensor, Number value, const std::vector<std::string>& allow,
                      Where where) {
  v1::ExpectMemoryRequest request;
  request.mutable_start()->set_allocation(AllocationOf(tensor));
  request.mutable_start()->set_offset(tensor.offset);
  request.mutable_start()->set_type(static_cast<v1::DataType>(NumberOf(tensor.type)));
  request.set_count(tensor.size);
  request.set_data(BytesOf(value, tensor.type));
  const LaunchOptions known = LimitToLevel({.allow = allow}, link_->transport().level());
  for (const std::string& rule : known.allow) request.add_allow(Printable(rule));
  FillSite(where, *request.mutable_site());
  return WithBaseline(link_->HostCall<v1::Report>("ExpectMemory", request));
}

Launch Device::StartLaunch(const LaunchOptions& options) {
  v1::StartLaunchRequest request;
  *request.mutable_spec() = SpecOf(LimitToLevel(options, link_->transport().level()));
  const auto started = link_->HostCall<v1::StartLaunchResponse>("StartLaunch", request);
  const Topology topology(FindChip(link_->options().chip), options.kernel, options.blocks);
  std::vector<Role> share = ShareOf(options, topology, link_->options());
  const bool by_pipe =
      std::ranges::any_of(share, [](const Role& role) { return role.pipe != Pipe::kNone; });
  const size_t at_once =
      started.resident_blocks() * topology.cores_per_block() * (by_pipe ? std::size(kPipes) : 1);
  const size_t threads = std::min(share.size(), at_once);
  return {link_, started.launch(), threads, std::move(share)};
}

Launch Device::CurrentLaunch() {
  v1::DeviceRequest request;
  request.set_device(name());
  const uint32_t number = link_->Call<v1::DeviceState>("GetState", request).summary().launch();
  if (number == 0) throw FailedPrecondition(fmt::format("device '{}' has had no launch", name()));
  return {link_, number, 0, {}};
}

void Device::Refuse(const std::string& reason) { link_->Refuse(reason); }

void Device::Export() const { link_->Export(); }

void Device::Close() { link_->Close(); }

}  // namespace vnpu
