#include "client/op_host/describe.h"

#include "client/op_host/json.h"
#include "client/op_host/registry.h"

namespace vnpu::op_host {
namespace {

// As a string, since JSON has no infinity. The digits suffice for any 64-bit integer.
std::string DescribeNumber(long double number) { return fmt::format("\"{:.20g}\"", number); }

std::string DescribeParameter(const ops::OpParamDef& definition) {
  static constexpr const char* kPresences[] = {"optional", "optional", "required", "dynamic",
                                               "optional"};
  const Parameter& parameter = definition.noted;
  const auto type = [](ge::DataType number) { return std::to_string(number); };
  const auto format = [](ge::Format number) {
    return JsonString(ge::TypeUtils::FormatToSerialString(number));
  };
  const auto value = [](const ops::ScalarVar& scalar) {
    return fmt::format("[{}, {}]", static_cast<int>(scalar.type), DescribeNumber(scalar.number));
  };
  return fmt::format(
      R"({{"name": {}, "presence": "{}", "types": {}, "formats": {}, "any_type": {}, )"
      R"("any_format": {}, "type_of": {}, "format_of": {}, "shape_of": {}, "read_by_host": {}, )"
      R"("shaped_by_kernel": {}, "initial_values": {}}})",
      JsonString(parameter.name), parameter.presence ? kPresences[*parameter.presence] : "",
      JsonList(parameter.types, type), JsonList(parameter.formats, format), parameter.any_type,
      parameter.any_format, JsonString(parameter.type_of), JsonString(parameter.format_of),
      JsonString(parameter.shape_of), parameter.read_by_host, parameter.shaped_by_kernel,
      JsonList(parameter.initial_values, value));
}

std::string DescribeAttribute(const ops::OpAttrDef& definition) {
  const Attribute& attribute = definition.noted;
  const auto list = [](const auto& numbers) {
    return fmt::format("[{}]", fmt::join(numbers, ", "));
  };
  return fmt::format(
      R"({{"name": {}, "type": "{}", "required": {}, "has_default": {}, "numbers": {}, )"
      R"("lists": {}, "text": {}}})",
      JsonString(attribute.name), attribute.type, attribute.required, attribute.has_default,
      JsonList(attribute.numbers, DescribeNumber), JsonList(attribute.lists, list),
      JsonString(attribute.text));
}

std::string DescribeConfig(const ops::OpAICoreConfig& config) {
  return fmt::format(R"({{"inputs": {}, "outputs": {}, "settings": {}}})",
                     JsonList(config.inputs, DescribeParameter),
                     JsonList(config.outputs, DescribeParameter),
                     JsonObject(config.settings, JsonString));
}

std::string DescribeFields(const std::vector<TilingField>& fields) {
  return JsonList(fields, [](const TilingField& field) {
    return fmt::format("[{}, {}, {}]", JsonString(field.name), JsonString(field.type), field.count);
  });
}

}  // namespace

std::string Describe(const std::string& type) {
  const Registry& registry = Registry::Get();
  const ops::OpDef definition = registry.Define(type);
  const Implementation& implementation = ImplementationOf(type.c_str());
  return fmt::format(R"({{"common": {}, "chips": {}, "attributes": {}, "launches_when_empty": {}, )"
                     R"("has_tiling": {}, "value_inputs": [{}], "tiling_fields": {}, )"
                     R"("tiling_structs": {}}})",
                     DescribeConfig(definition.vnpu_common),
                     JsonObject(definition.vnpu_core.configs, DescribeConfig),
                     JsonList(definition.vnpu_attributes, DescribeAttribute),
                     definition.vnpu_core.launches_when_empty, implementation.tiling != nullptr,
                     fmt::join(implementation.value_inputs, ", "),
                     JsonObject(registry.tiling_fields, DescribeFields),
                     JsonObject(registry.tiling_structs, JsonString));
}

}  // namespace vnpu::op_host
