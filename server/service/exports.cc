#include "server/service/exports.h"

#include <fmt/core.h>

#include <algorithm>

#include "server/analysis/redundancy/checks.h"
#include "server/analysis/view/rendering.h"
#include "server/record/file.h"

namespace vnpu::service {
namespace {

constexpr int64_t kMaxPieceBytes = 1 << 20;
constexpr char kGone[] =
    "that document has been read, or another export has taken its place; start with offset 0";

}  // namespace

Exports::Job Exports::JobFor(v1::ExportRequest::Format format) const {
  const auto recording = context_.device.Recording();
  if (format == v1::ExportRequest::RECORDING) {
    return [writer = record::FileWriter(recording)](int64_t budget) mutable {
      return writer.Step(budget) ? std::nullopt : std::optional(writer.Take());
    };
  }
  if (format != v1::ExportRequest::HTML && format != v1::ExportRequest::TRACE) {
    throw InvalidArgument("format must be RECORDING, HTML or TRACE");
  }
  const auto rendering = std::make_shared<view::Rendering>(
      recording,
      record::ReplayOptions{.limits = context_.server.options.limits,
                            .server_gm_bytes = &context_.server.stats.gm_bytes,
                            .redundancy_checks = analysis::RedundancyChecks()},
      format == v1::ExportRequest::HTML ? view::Format::kPage : view::Format::kTrace);
  return [rendering](int64_t budget) {
    return rendering->Step(budget) ? std::nullopt : std::optional(rendering->Finish());
  };
}

void Exports::Handle(const CallPtr& call) {
  const auto& request = call->As<v1::ExportRequest>();
  if (request.offset() != 0) {
    if (request.document().empty()) throw InvalidArgument("document is needed with an offset");
    if (!document_ || request.document() != document_->name) throw FailedPrecondition(kGone);
    return ReplyFrom(request.offset(), *call);
  }
  if (context_.full()) throw ResourceExhausted(context_.WhyFull());
  if (!job_ || request.format() != format_) {
    Job job = JobFor(request.format());
    FailAll(Aborted("an export in another format has taken this one's place"));
    job_ = std::move(job);
    format_ = request.format();
  }
  waiters_.Add(call);
}

bool Exports::Work(int64_t budget) {
  if (!job_) return false;
  if (waiters_.size() == 0) {
    job_ = nullptr;
    return false;
  }
  if (budget < record::kLeastBudgetOfLongWork) return true;
  std::optional<std::string> bytes;
  if (const auto error = ErrorFrom([&] { bytes = job_(budget); })) FailAll(*error);
  if (!bytes) return job_ != nullptr;
  job_ = nullptr;
  document_ = {.name = RandomName(), .bytes = *std::move(bytes)};
  reservation_.Set(std::ssize(document_->bytes));
  for (const CallPtr& call : waiters_.Take()) ReplyFrom(0, *call);
  return false;
}

void Exports::FailAll(const Error& error) {
  job_ = nullptr;
  document_.reset();
  reservation_.Set(0);
  for (const CallPtr& call : waiters_.Take()) call->Fail(error);
}

void Exports::ReplyFrom(int64_t offset, Call& call) {
  Document& document = document_.value();
  const int64_t size = document.start + std::ssize(document.bytes);
  if (offset < 0 || offset > size) {
    throw InvalidArgument(fmt::format("offset is {}; the document has {} bytes", offset, size));
  }
  if (offset < document.start) throw FailedPrecondition(kGone);
  const int64_t piece =
      std::clamp<int64_t>(context_.server.options.limits.message_bytes / 2, 1, kMaxPieceBytes);
  v1::ExportResponse response;
  response.set_data(document.bytes.substr(offset - document.start, piece));
  response.set_total_bytes(size);
  response.set_document(document.name);
  if (offset + piece >= size) {
    // Only a retry of this piece can follow. Assigning would keep the old capacity.
    std::string(response.data()).swap(document.bytes);
    document.start = offset;
    reservation_.Set(std::ssize(document.bytes));
  }
  call.Reply(response);
}

}  // namespace vnpu::service
