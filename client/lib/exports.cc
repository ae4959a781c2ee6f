#include "client/lib/exports.h"

#include <fmt/core.h>

#include <exception>
#include <vector>

#include "common/base/file.h"
#include "common/base/text.h"
#include "vnpu/v1/npu.pb.h"

namespace vnpu {
namespace {

struct Export {
  v1::ExportRequest::Format format;
  std::string path;
};

std::vector<Export> ExportsOf(const RunOptions& options) {
  std::vector<Export> exports = {{v1::ExportRequest::RECORDING, options.record_file},
                                 {v1::ExportRequest::HTML, options.html_file},
                                 {v1::ExportRequest::TRACE, options.trace_file}};
  std::erase_if(exports, [](const Export& each) { return each.path.empty(); });
  return exports;
}

std::string Fetch(Transport& transport, const std::string& device, const Export& wanted) {
  v1::ExportRequest request;
  request.set_device(device);
  request.set_format(wanted.format);
  std::string document;
  try {
    for (bool complete = false; !complete; request.set_offset(std::ssize(document))) {
      const auto piece = transport.Call<v1::ExportResponse>("Export", request);
      request.set_document(piece.document());
      document += piece.data();
      complete = piece.data().empty() || std::ssize(document) >= piece.total_bytes();
    }
  } catch (const Error& error) {
    ThrowError(error.code(),
               fmt::format("{} was not written: {}", Printable(wanted.path), error.what()));
  }
  return document;
}

}  // namespace

bool WantsExports(const RunOptions& options) { return !ExportsOf(options).empty(); }

void CheckExports(const RunOptions& options) {
  for (const Export& wanted : ExportsOf(options)) CheckWritable(wanted.path);
}

void WriteExports(Transport& transport, const RunOptions& options) {
  std::exception_ptr failure;
  for (const Export& wanted : ExportsOf(options)) {
    try {
      WriteFile(wanted.path, Fetch(transport, options.device, wanted));
    } catch (const Error&) {
      if (!failure) failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace vnpu
