#include "../op_kernel/keep/key.h"
#include "register/op_def_registry.h"

static ge::graphStatus Tile(gert::TilingContext* context) {
  KeepTiling* tiling = context->GetTilingData<KeepTiling>();
  tiling->count = context->GetInputShape(0)->GetOriginShape().GetShapeSize();
  tiling->limit = *context->GetInputTensor(1)->GetData<int32_t>();
  const gert::RuntimeAttrs* attributes = context->GetAttrs();
  ASCENDC_TPL_SEL_PARAM(context, context->GetInputDesc(0)->GetDataType(), *attributes->GetInt(0),
                        *attributes->GetBool(1));
  return context->SetBlockDim(1);
}

namespace ops {

class KeepAbove : public OpDef {
 public:
  explicit KeepAbove(const char* name) : OpDef(name) {
    Input("x").ParamType(REQUIRED).DataTypeList({ge::DT_FLOAT, ge::DT_INT32});
    Input("limit").ParamType(REQUIRED).DataTypeList({ge::DT_INT32}).ValueDepend(REQUIRED);
    Output("y").ParamType(REQUIRED).Follow("x").OutputShapeDependOnCompute();
    Attr("stride").AttrType(REQUIRED).Int();
    Attr("negate").AttrType(OPTIONAL).Bool(false);
    AICore().SetTiling(Tile).AddConfig("ascend910_93").AddConfig("ascend910b");
  }
};
OP_ADD(KeepAbove);

}  // namespace ops
