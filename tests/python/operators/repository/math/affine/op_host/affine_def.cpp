#include "register/op_def_registry.h"

namespace ops {

class Affine : public OpDef {
 public:
  explicit Affine(const char* name) : OpDef(name) {
    Input("x")
        .ParamType(REQUIRED)
        .DataType({ge::DT_FLOAT, ge::DT_FLOAT16})
        .FormatList({ge::FORMAT_ND});
    Input("bias").ParamType(OPTIONAL).Follow("x", FollowType::DTYPE);
    Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_FLOAT16});
    Attr("scale").AttrType(OPTIONAL).Float(2);
    AICore().AddConfig("ascend910b");
  }
};
OP_ADD(Affine);

}  // namespace ops
