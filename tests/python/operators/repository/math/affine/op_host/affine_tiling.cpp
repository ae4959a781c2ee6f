#include "arch35/affine_tiling.h"
#include "log/log.h"
#include "op_host/shares.h"
#include "register/op_impl_registry.h"
#include "register/tilingdata_base.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

using Count = uint16_t;

BEGIN_TILING_DATA_DEF(AffineFactors)
TILING_DATA_FIELD_DEF(float, scale);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(AffineFactorsOp, AffineFactors)

BEGIN_TILING_DATA_DEF(AffineTiling)
TILING_DATA_FIELD_DEF_ARR(Count, kMostBlocks + 1, starts);
TILING_DATA_FIELD_DEF_STRUCT(AffineFactors, factors);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Affine, AffineTiling)

struct AffineCompileInfo {
  int64_t cores;
};

static ge::graphStatus Prepare(gert::TilingParseContext* context) {
  context->GetCompiledInfo<AffineCompileInfo>()->cores =
      platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
  return ge::GRAPH_SUCCESS;
}

static ge::graphStatus Tile(gert::TilingContext* context) {
  if (platform_ascendc::PlatformAscendC().GetCurNpuArch() == NpuArch::DAV_3510) {
    return RegisterTiling().Run();
  }
  const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
  const gert::StorageShape* bias = context->GetOptionalInputShape(1);
  OP_CHECK_IF(bias != nullptr && bias->GetStorageShape() != shape,
              OP_LOGE_FOR_INVALID_SHAPE(context->GetNodeName(), "bias",
                                        Ops::Base::ToString(bias->GetStorageShape()),
                                        Ops::Base::ToString(shape)),
              return ge::GRAPH_FAILED);
  const int64_t elements = shape.GetShapeSize();
  const int64_t cores = context->GetCompileInfo<AffineCompileInfo>()->cores;
  const int64_t blocks = std::min({cores, kMostBlocks, 1 + elements / 256});
  OP_LOGD(context, "%ld blocks", blocks);

  AffineTiling tiling;
  for (int64_t i = 0; i < blocks; ++i) {
    tiling.get_starts()[i + 1] = tiling.get_starts()[i] + ShareOf(i, blocks, elements, 16);
  }
  tiling.factors.set_scale(*context->GetAttrs()->GetFloat(0));
  gert::TilingData* data = context->GetRawTilingData();
  tiling.SaveToBuffer(data->GetData(), data->GetCapacity());
  data->SetDataSize(tiling.GetDataSize());
  context->SetBlockDim(blocks);
  context->SetTilingKey(bias != nullptr ? 20 : 10);
  return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(Affine).Tiling(Tile).TilingParse<AffineCompileInfo>(Prepare);

}  // namespace optiling
