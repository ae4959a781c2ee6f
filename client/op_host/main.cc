// Runs an operator's host code for load_op, in a process of its own so that a crash there is only
// an error. The operator's library finds the framework's functions in this program.
//
//   op-host LIBRARY TYPE describe|types|shapes|tiling < REQUEST
//
// The reply is JSON on stdout. Whatever the host code prints goes to stderr.
#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>
#include <iostream>
#include <memory>
#include <span>
#include <stdexcept>

#include "client/op_host/describe.h"
#include "client/op_host/json.h"
#include "client/op_host/registry.h"
#include "client/op_host/request.h"
#include "vnpu/op_host/shape_utilities.h"

namespace vnpu::op_host {
namespace {

void Require(ge::graphStatus status, const char* function) {
  if (status == ge::GRAPH_SUCCESS) return;
  const std::string name = status == ge::GRAPH_FAILED          ? "GRAPH_FAILED"
                           : status == ge::GRAPH_PARAM_INVALID ? "GRAPH_PARAM_INVALID"
                                                               : std::to_string(status);
  throw std::runtime_error(fmt::format("the {} function returned {}", function, name));
}

std::string InferTypes(const Implementation& implementation, Node& node) {
  gert::InferDataTypeContext context(node);
  if (implementation.infer_types != nullptr) {
    Require(implementation.infer_types(&context), "InferDataType");
  }
  return JsonList(node.outputs.tensors,
                  [](const gert::Tensor& tensor) { return std::to_string(tensor.GetDataType()); });
}

std::string InferShapes(const Implementation& implementation, Node& node) {
  gert::InferShapeContext context(node);
  if (implementation.infer_shape != nullptr) {
    Require(implementation.infer_shape(&context), "InferShape");
  }
  if (!context.touched_outputs()) return "[]";
  return JsonList(node.outputs.tensors, [](const gert::Tensor& tensor) {
    return Ops::Base::ToString(tensor.GetOriginShape());
  });
}

std::string Tile(const Implementation& implementation, Request& request) {
  void* compile_info = nullptr;
  if (implementation.parse != nullptr) {
    compile_info = implementation.new_compile_info();
    gert::TilingParseContext parsing(request.node(), compile_info);
    Require(implementation.parse(&parsing), "TilingParse");
  }
  const auto context =
      std::make_unique<gert::TilingContext>(request.node(), compile_info, request.deterministic());
  Require(implementation.tiling(context.get()), "tiling");

  const gert::TilingData& data = *context->GetRawTilingData();
  if (data.GetDataSize() > data.GetCapacity()) {
    throw std::runtime_error(fmt::format("the tiling data has {} bytes, and at most {} fit",
                                         data.GetDataSize(), data.GetCapacity()));
  }
  const std::span bytes(static_cast<const uint8_t*>(data.GetData()), data.GetDataSize());
  return fmt::format(
      R"({{"blocks": {}, "key": {}, "workspace": {}, "needs_atomic": {}, "capacity": {}, )"
      R"("data": "{:02x}"}})",
      context->GetBlockDim(), context->GetTilingKey(), *context->GetWorkspaceSizes(1),
      context->NeedAtomic(), data.GetCapacity(), fmt::join(bytes, ""));
}

std::string Answer(const char* library, const std::string& type, std::string_view question) {
  // Lazily, since a library need not have the functions that serve other chips.
  if (dlopen(library, RTLD_LAZY) == nullptr) throw std::runtime_error(dlerror());
  if (question == "describe") return Describe(type);
  Registry::Get().Define(type);  // Its constructor may name the functions.
  const Implementation& implementation = ImplementationOf(type.c_str());
  Request request(type, std::cin);
  if (question == "types") return InferTypes(implementation, request.node());
  if (question == "shapes") return InferShapes(implementation, request.node());
  return Tile(implementation, request);
}

}  // namespace
}  // namespace vnpu::op_host

int main(int argc, char** argv) {
  if (argc != 4) {
    std::fputs("This program is a part of vnpu.load_op.\n", stderr);
    return 2;
  }
  FILE* reply = fdopen(dup(STDOUT_FILENO), "w");
  dup2(STDERR_FILENO, STDOUT_FILENO);
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  int status = 0;
  try {
    std::fputs(vnpu::op_host::Answer(argv[1], argv[2], argv[3]).c_str(), reply);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    status = 1;
  }
  // Host code is written for a process that never frees what it registers.
  std::fflush(reply);
  _exit(status);
}
