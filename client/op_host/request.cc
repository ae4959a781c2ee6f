#include "client/op_host/request.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "vnpu/op_host/op_impl.h"

namespace vnpu::op_host {
namespace {

ge::Format FormatNamed(const std::string& name) {
  int number = 0;
  const auto format = [&] { return static_cast<ge::Format>(number); };
  while (number < ge::FORMAT_MAX && ge::TypeUtils::FormatToSerialString(format()) != name) ++number;
  return format();
}

}  // namespace

Request::Request(const std::string& type, std::istream& input) : input_(input) {
  input_.exceptions(std::ios::failbit | std::ios::badbit);
  node_.type = type;
  deterministic_ = ReadNumber() != 0;
  node_.inputs = ReadOperands();
  node_.outputs = ReadOperands();
  std::vector<const void*> attributes(ReadNumber());
  std::ranges::generate(attributes, [&] { return ReadAttribute(); });
  for (const std::string& bytes : ImplementationOf(type.c_str()).private_attributes) {
    attributes.push_back(Keep(bytes));
  }
  node_.attributes = gert::RuntimeAttrs(std::move(attributes));
}

int64_t Request::ReadNumber() {
  int64_t number = 0;
  input_.read(reinterpret_cast<char*>(&number), sizeof(number));
  return number;
}

std::string Request::ReadText() {
  std::string text(ReadNumber(), '\0');
  input_.read(text.data(), std::ssize(text));
  return text;
}

const void* Request::Keep(const std::string& bytes) {
  std::vector<uint64_t>& words = bytes_.emplace_back(bytes.size() / sizeof(uint64_t) + 1);
  return std::memcpy(words.data(), bytes.data(), bytes.size());
}

Operands Request::ReadOperands() {
  Operands operands;
  operands.groups.resize(ReadNumber());
  for (gert::AnchorInstanceInfo& group : operands.groups) {
    group = {operands.tensors.size(), static_cast<size_t>(ReadNumber())};
    for (size_t i = 0; i < group.count; ++i) operands.tensors.push_back(ReadTensor());
  }
  return operands;
}

gert::Tensor Request::ReadTensor() {
  const auto type = static_cast<ge::DataType>(ReadNumber());
  const ge::Format format = FormatNamed(ReadText());
  const std::string values = ReadText();
  gert::Tensor tensor(type, format, values.empty() ? nullptr : Keep(values));
  gert::StorageShape& shape = tensor.GetShape();
  for (int64_t rank = ReadNumber(); rank > 0; --rank) shape.MutableShape().AppendDim(ReadNumber());
  shape.MutableStorageShape() = shape.GetShape();
  return tensor;
}

gert::ContinuousVector Request::ReadList(int64_t depth) {
  const auto size = static_cast<size_t>(ReadNumber());
  if (depth == 1) return {Keep(ReadText()), size};
  std::vector<gert::ContinuousVector>& rows = lists_.emplace_back();
  while (rows.size() < size) rows.push_back(ReadList(depth - 1));
  return {rows.data(), size};
}

const void* Request::ReadAttribute() {
  const int64_t depth = ReadNumber();
  if (depth == 0) return Keep(ReadText());
  const gert::ContinuousVector list = ReadList(depth);
  return lists_.emplace_back(1, list).data();
}

}  // namespace vnpu::op_host
