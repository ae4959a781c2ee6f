// OpDef: an operator's inputs, outputs, attributes and chips. Each class notes what a launch needs
// in a struct that the runner reads; settings for graphs and for the vendor's build do nothing.
#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "vnpu/op_host/graph_mode.h"
#include "vnpu/op_host/op_impl.h"

// A member of `Self` that takes these parameters and has no effect.
#define VNPU_IGNORED(name, ...) \
  Self& name(__VA_ARGS__) { return *this; }

namespace ops {

enum Option : uint8_t { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class FollowType : uint8_t { ALL, DTYPE, FORMAT, SHAPE };
enum class DependScope : uint8_t { ALL, TILING };
enum class FormatCheckOption : uint8_t { DEFAULT, STRICT };
enum class CommentSection : uint8_t {
  CATEGORY,
  BRIEF,
  CONSTRAINTS,
  RESTRICTIONS,
  SEE,
  THIRDPARTYFWKCOMPAT
};
enum class ScalarType : uint8_t {
  UINT64,
  INT64,
  UINT32,
  INT32,
  UINT16,
  INT16,
  UINT8,
  INT8,
  FLOAT32,
  FLOAT16
};

struct ScalarVar {
  template <typename T, typename = std::enable_if_t<std::is_arithmetic_v<T>>>
  ScalarVar(ScalarType type, T number) : type(type), number(number) {}

  ScalarType type;
  long double number;  // Holds any 64-bit integer exactly.
};

}  // namespace ops

namespace vnpu::op_host {

struct Parameter {
  std::string name;
  std::optional<ops::Option> presence;
  std::vector<ge::DataType> types;
  std::vector<ge::Format> formats;
  // Whether each entry goes with all entries of the other lists, and not just those at its place.
  bool any_type = false;
  bool any_format = false;
  std::string type_of, format_of, shape_of;  // The inputs that it follows.
  bool read_by_host = false;
  bool shaped_by_kernel = false;
  std::vector<ops::ScalarVar> initial_values;
};

struct Attribute {
  std::string name;
  bool required = true;
  const char* type = "";
  // The default, as a scalar or a list in `numbers`, a list of lists, or text.
  bool has_default = false;
  std::vector<long double> numbers;
  std::vector<std::vector<int64_t>> lists;
  std::string text;
};

}  // namespace vnpu::op_host

namespace ops {

class OpParamDef {
  using Self = OpParamDef;

 public:
  explicit OpParamDef(const char* name) { noted.name = name; }

  Self& ParamType(Option presence);
  Self& DataType(const std::vector<ge::DataType>& types);
  Self& DataTypeList(const std::vector<ge::DataType>& types);
  Self& Format(const std::vector<ge::Format>& formats);
  Self& FormatList(const std::vector<ge::Format>& formats);
  Self& Follow(const char* input, FollowType what = FollowType::ALL);
  Self& ValueDepend(Option presence, DependScope scope = DependScope::ALL);
  Self& OutputShapeDependOnCompute();
  Self& InitValue(uint64_t value);
  Self& InitValue(const ScalarVar& value);
  Self& InitValue(const std::vector<ScalarVar>& values);

  VNPU_IGNORED(UnknownShapeFormat, const std::vector<ge::Format>&)
  VNPU_IGNORED(DataTypeForBinQuery, const std::vector<ge::DataType>&)
  VNPU_IGNORED(FormatForBinQuery, const std::vector<ge::Format>&)
  VNPU_IGNORED(AutoContiguous, )
  VNPU_IGNORED(IgnoreContiguous, )
  VNPU_IGNORED(Scalar, )
  VNPU_IGNORED(ScalarList, )
  VNPU_IGNORED(To, ge::DataType)
  VNPU_IGNORED(To, const char*)
  VNPU_IGNORED(Version, uint32_t)
  VNPU_IGNORED(Comment, const char*)

  vnpu::op_host::Parameter noted;
};

class OpAttrDef {
  using Self = OpAttrDef;

 public:
  explicit OpAttrDef(const char* name) { noted.name = name; }

  Self& AttrType(Option presence);
  Self& Bool() { return Typed("bool"); }
  Self& Int() { return Typed("int"); }
  Self& Float() { return Typed("float"); }
  Self& String() { return Typed("str"); }
  Self& ListBool() { return Typed("list[bool]"); }
  Self& ListInt() { return Typed("list[int]"); }
  Self& ListFloat() { return Typed("list[float]"); }
  Self& ListListInt() { return Typed("list[list[int]]"); }
  Self& Bool(bool value);
  Self& Int(int64_t value);
  Self& Float(float value);
  Self& String(const char* value);
  Self& ListBool(const std::vector<bool>& value);
  Self& ListInt(const std::vector<int64_t>& value);
  Self& ListFloat(const std::vector<float>& value);
  Self& ListListInt(const std::vector<std::vector<int64_t>>& value);

  VNPU_IGNORED(Version, uint32_t)
  VNPU_IGNORED(Comment, const char*)

  vnpu::op_host::Attribute noted;

 private:
  Self& Typed(const char* type);
  Self& WithDefault(std::vector<long double> numbers);
};

// What differs on one chip.
class OpAICoreConfig {
  using Self = OpAICoreConfig;

 public:
  explicit OpAICoreConfig(const char* soc);
  OpAICoreConfig();
  OpAICoreConfig(const OpAICoreConfig& other);
  OpAICoreConfig& operator=(const OpAICoreConfig& other);
  ~OpAICoreConfig();

  OpParamDef& Input(const char* name);
  OpParamDef& Output(const char* name);
  Self& ExtendCfgInfo(const char* key, const char* value);

  VNPU_IGNORED(DynamicCompileStaticFlag, bool)
  VNPU_IGNORED(DynamicFormatFlag, bool)
  VNPU_IGNORED(DynamicRankSupportFlag, bool)
  VNPU_IGNORED(DynamicShapeSupportFlag, bool)
  VNPU_IGNORED(NeedCheckSupportFlag, bool)
  VNPU_IGNORED(PrecisionReduceFlag, bool)

  std::list<OpParamDef> inputs;
  std::list<OpParamDef> outputs;
  std::map<std::string, std::string> settings;
};

class OpAICoreDef {
  using Self = OpAICoreDef;

 public:
  explicit OpAICoreDef(const char* type) : implementation_(type) {}

  Self& SetTiling(vnpu::op_host::TilingFunction function);
  Self& LaunchWithZeroEleOutputTensors(bool launch);
  Self& AddConfig(const char* soc, const OpAICoreConfig& config = {});

  VNPU_IGNORED(SetCheckSupport, optiling::OP_CHECK_FUNC)
  VNPU_IGNORED(SetOpSelectFormat, optiling::OP_CHECK_FUNC)
  VNPU_IGNORED(SetOpSupportInfo, optiling::OP_CHECK_FUNC)
  VNPU_IGNORED(SetOpSpecInfo, optiling::OP_CHECK_FUNC)
  optiling::OP_CHECK_FUNC GetCheckSupport() const { return nullptr; }
  optiling::OP_CHECK_FUNC GetOpSelectFormat() const { return nullptr; }

  std::map<std::string, OpAICoreConfig> configs;
  bool launches_when_empty = false;

 private:
  gert::OpImplRegisterV2 implementation_;
};

class OpDef {
  using Self = OpDef;

 public:
  explicit OpDef(const char* type);
  OpDef(const OpDef& other);
  OpDef& operator=(const OpDef& other) = delete;
  ~OpDef();

  OpParamDef& Input(const char* name) { return vnpu_common.Input(name); }
  OpParamDef& Output(const char* name) { return vnpu_common.Output(name); }
  OpAttrDef& Attr(const char* name);
  OpAICoreDef& AICore() { return vnpu_core; }
  Self& SetInferShape(vnpu::op_host::InferShapeFunction function);
  Self& SetInferDataType(vnpu::op_host::InferDataTypeFunction function);

  VNPU_IGNORED(SetInferShapeRange, vnpu::op_host::InferShapeRangeFunction)
  VNPU_IGNORED(EnableFallBack, )
  VNPU_IGNORED(FormatMatchMode, FormatCheckOption)
  VNPU_IGNORED(Comment, CommentSection, const char*)

  // An operator's constructor sees these, so they keep clear of its own names.
  OpAICoreConfig vnpu_common;
  OpAICoreDef vnpu_core;
  std::list<OpAttrDef> vnpu_attributes;

 private:
  gert::OpImplRegisterV2 vnpu_implementation_;
};

}  // namespace ops

#undef VNPU_IGNORED

namespace vnpu::op_host {

// Both return true.
bool AddDefinition(const char* type, ops::OpDef (*define)(const char* type));
bool AddChip(const char* type, const char* soc, ops::OpAICoreConfig (*configure)());

}  // namespace vnpu::op_host

#define OP_ADD(Type, ...)                                                                  \
  [[maybe_unused]] static const bool vnpu_defines_##Type = ::vnpu::op_host::AddDefinition( \
      #Type, [](const char* type) -> ::ops::OpDef { return Type(type); })
#define REGISTER_OP_AICORE_CONFIG(Type, soc, configure)               \
  [[maybe_unused]] static const bool vnpu_configures_##Type##_##soc = \
      ::vnpu::op_host::AddChip(#Type, #soc, configure)
