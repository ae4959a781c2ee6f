#include <csignal>

#include "register/op_def_registry.h"

int DefinedNowhere();

// Its tiling data echoes what it was told, as floats.
static ge::graphStatus Tile(gert::TilingContext* context) {
  const gert::RuntimeAttrs* attributes = context->GetAttrs();
  const std::string mode = attributes->GetStr(0);
  if (mode == "crash") std::raise(SIGSEGV);
  if (mode == "missing") return DefinedNowhere();

  const auto echo = [&](float value) { context->GetRawTilingData()->Append(value); };
  echo(context->GetDeterministic());
  echo(context->GetDynamicInputDesc(0, 0)->GetStorageFormat());
  const auto* weights = attributes->GetListFloat(1);
  for (size_t i = 0; i < weights->GetSize(); ++i) echo(weights->GetData()[i]);
  const auto* groups = attributes->GetListListInt(2);
  for (size_t i = 0; i < groups->GetSize(); ++i) {
    const auto* numbers = static_cast<const int64_t*>(groups->Get(i)->GetData());
    echo(std::accumulate(numbers, numbers + groups->Get(i)->GetSize(), int64_t{0}));
  }
  context->GetWorkspaceSizes(1)[0] = (16 + 17) << 20;
  context->SetNeedAtomic(true);
  return context->SetBlockDim(mode == "idle" ? 0 : 1);
}

namespace ops {

class Totals : public OpDef {
 public:
  explicit Totals(const char* name) : OpDef(name) {
    Input("xs")
        .ParamType(DYNAMIC)
        .DataType({ge::DT_FLOAT})
        .FormatList({ge::FORMAT_ND, ge::FORMAT_NHWC});
    Input("calls").ParamType(REQUIRED).DataType({ge::DT_INT64});
    Output("sums")
        .ParamType(REQUIRED)
        .DataType({ge::DT_FLOAT})
        .InitValue({ScalarType::FLOAT32, 0.5});
    Output("calls").ParamType(REQUIRED).DataType({ge::DT_INT64});
    Attr("mode").AttrType(OPTIONAL).String("plain");
    Attr("weights").AttrType(OPTIONAL).ListFloat({0.25, 4});
    Attr("groups").AttrType(OPTIONAL).ListListInt({{1, 2}, {30}});
    SetInferShape([](gert::InferShapeContext*) { return ge::GRAPH_SUCCESS; });
    OpAICoreConfig narrow;
    narrow.Input("calls").DataType({ge::DT_INT32});
    narrow.Output("calls").DataType({ge::DT_INT32});
    AICore().SetTiling(Tile).AddConfig("ascend910b", narrow);
  }
};
OP_ADD(Totals);

}  // namespace ops
