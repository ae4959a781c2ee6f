#include "client/op_host/registry.h"

#include <boost/core/demangle.hpp>
#include <stdexcept>

#include "vnpu/op_host/tiling_fields.h"

namespace vnpu::op_host {
namespace {

std::string PointeeOf(const std::type_info& pointer) {
  std::string name = boost::core::demangle(pointer.name());
  name.pop_back();
  return name;
}

}  // namespace

Registry& Registry::Get() {
  static Registry registry;
  return registry;
}

ops::OpDef Registry::Define(const std::string& type) const {
  const auto found = definitions.find(type);
  if (found == definitions.end()) throw std::runtime_error("no OP_ADD has defined " + type);
  ops::OpDef definition = found->second(type.c_str());
  if (const auto chips = added_chips.find(type); chips != added_chips.end()) {
    for (const auto& [soc, configure] : chips->second) {
      definition.AICore().AddConfig(soc.c_str(), configure());
    }
  }
  return definition;
}

Implementation& ImplementationOf(const char* type) { return Registry::Get().implementations[type]; }

bool AddDefinition(const char* type, ops::OpDef (*define)(const char* type)) {
  Registry::Get().definitions[type] = define;
  return true;
}

bool AddChip(const char* type, const char* soc, ops::OpAICoreConfig (*configure)()) {
  Registry::Get().added_chips[type][soc] = configure;
  return true;
}

bool AddTilingField(const std::type_info& owner, const char* name, const std::type_info& type,
                    size_t count) {
  Registry::Get().tiling_fields[PointeeOf(owner)].push_back({name, PointeeOf(type), count});
  return true;
}

bool AddTilingStruct(const char* type_and_key, const std::type_info& data) {
  Registry::Get().tiling_structs.emplace(type_and_key, PointeeOf(data));
  return true;
}

}  // namespace vnpu::op_host

namespace gert {

OpImplRegisterV2& OpImplRegisterV2::InferOutDataTypeSameWithFirstInput() {
  return InferDataType([](InferDataTypeContext* context) {
    for (size_t i = 0; i < context->GetOutputsNum(); ++i) {
      context->SetOutputDataType(i, context->GetInputDataType(0));
    }
    return ge::GRAPH_SUCCESS;
  });
}

OpImplRegisterV2& OpImplRegisterV2::InputsDataDependency(std::initializer_list<int32_t> inputs) {
  to_->value_inputs.insert(to_->value_inputs.end(), inputs);
  return *this;
}

}  // namespace gert
