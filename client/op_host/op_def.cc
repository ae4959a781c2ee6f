#include "vnpu/op_host/op_def.h"

#include <algorithm>

namespace ops {
namespace {

// The entry of this name, which is added if it is new.
template <typename Entry>
Entry& Named(std::list<Entry>& entries, const char* name) {
  const auto found =
      std::ranges::find_if(entries, [&](const Entry& entry) { return entry.noted.name == name; });
  return found != entries.end() ? *found : entries.emplace_back(name);
}

}  // namespace

OpParamDef& OpParamDef::ParamType(Option presence) {
  noted.presence = presence;
  return *this;
}

OpParamDef& OpParamDef::DataType(const std::vector<ge::DataType>& types) {
  noted.types = types;
  return *this;
}

OpParamDef& OpParamDef::DataTypeList(const std::vector<ge::DataType>& types) {
  noted.any_type = true;
  return DataType(types);
}

OpParamDef& OpParamDef::Format(const std::vector<ge::Format>& formats) {
  noted.formats = formats;
  return *this;
}

OpParamDef& OpParamDef::FormatList(const std::vector<ge::Format>& formats) {
  noted.any_format = true;
  return Format(formats);
}

OpParamDef& OpParamDef::Follow(const char* input, FollowType what) {
  if (what == FollowType::ALL || what == FollowType::DTYPE) noted.type_of = input;
  if (what == FollowType::ALL || what == FollowType::FORMAT) noted.format_of = input;
  if (what == FollowType::ALL || what == FollowType::SHAPE) noted.shape_of = input;
  return *this;
}

OpParamDef& OpParamDef::ValueDepend(Option /*presence*/, DependScope /*scope*/) {
  noted.read_by_host = true;
  return *this;
}

OpParamDef& OpParamDef::OutputShapeDependOnCompute() {
  noted.shaped_by_kernel = true;
  return *this;
}

OpParamDef& OpParamDef::InitValue(uint64_t value) {
  return InitValue(ScalarVar(ScalarType::UINT64, value));
}

OpParamDef& OpParamDef::InitValue(const ScalarVar& value) { return InitValue(std::vector{value}); }

OpParamDef& OpParamDef::InitValue(const std::vector<ScalarVar>& values) {
  noted.initial_values = values;
  return *this;
}

OpAttrDef& OpAttrDef::AttrType(Option presence) {
  noted.required = presence == REQUIRED;
  return *this;
}

OpAttrDef& OpAttrDef::Typed(const char* type) {
  noted.type = type;
  return *this;
}

OpAttrDef& OpAttrDef::WithDefault(std::vector<long double> numbers) {
  noted.has_default = true;
  noted.numbers = std::move(numbers);
  return *this;
}

OpAttrDef& OpAttrDef::Bool(bool value) { return ListBool({value}).Bool(); }
OpAttrDef& OpAttrDef::Int(int64_t value) { return ListInt({value}).Int(); }
OpAttrDef& OpAttrDef::Float(float value) { return ListFloat({value}).Float(); }

OpAttrDef& OpAttrDef::String(const char* value) {
  noted.text = value;
  return String().WithDefault({});
}

OpAttrDef& OpAttrDef::ListBool(const std::vector<bool>& value) {
  return ListBool().WithDefault({value.begin(), value.end()});
}

OpAttrDef& OpAttrDef::ListInt(const std::vector<int64_t>& value) {
  return ListInt().WithDefault({value.begin(), value.end()});
}

OpAttrDef& OpAttrDef::ListFloat(const std::vector<float>& value) {
  return ListFloat().WithDefault({value.begin(), value.end()});
}

OpAttrDef& OpAttrDef::ListListInt(const std::vector<std::vector<int64_t>>& value) {
  noted.lists = value;
  return ListListInt().WithDefault({});
}

// Out of line, like the rest, so that no operator's build pays for the containers.
OpAICoreConfig::OpAICoreConfig(const char* /*soc*/) {}
OpAICoreConfig::OpAICoreConfig() = default;
OpAICoreConfig::OpAICoreConfig(const OpAICoreConfig& other) = default;
OpAICoreConfig& OpAICoreConfig::operator=(const OpAICoreConfig& other) = default;
OpAICoreConfig::~OpAICoreConfig() = default;

OpParamDef& OpAICoreConfig::Input(const char* name) { return Named(inputs, name); }
OpParamDef& OpAICoreConfig::Output(const char* name) { return Named(outputs, name); }

OpAICoreConfig& OpAICoreConfig::ExtendCfgInfo(const char* key, const char* value) {
  settings[key] = value;
  return *this;
}

OpAICoreDef& OpAICoreDef::SetTiling(vnpu::op_host::TilingFunction function) {
  implementation_.Tiling(function);
  return *this;
}

OpAICoreDef& OpAICoreDef::LaunchWithZeroEleOutputTensors(bool launch) {
  launches_when_empty = launch;
  return *this;
}

OpAICoreDef& OpAICoreDef::AddConfig(const char* soc, const OpAICoreConfig& config) {
  configs[soc] = config;
  return *this;
}

OpDef::OpDef(const char* type) : vnpu_core(type), vnpu_implementation_(type) {}
OpDef::OpDef(const OpDef& other) = default;
OpDef::~OpDef() = default;

OpAttrDef& OpDef::Attr(const char* name) { return Named(vnpu_attributes, name); }

OpDef& OpDef::SetInferShape(vnpu::op_host::InferShapeFunction function) {
  vnpu_implementation_.InferShape(function);
  return *this;
}

OpDef& OpDef::SetInferDataType(vnpu::op_host::InferDataTypeFunction function) {
  vnpu_implementation_.InferDataType(function);
  return *this;
}

}  // namespace ops
