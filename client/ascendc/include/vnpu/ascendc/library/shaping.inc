// The libraries that choose or move elements.

#define VNPU_BROADCAST(Name)                                                                   \
  template <typename T, int32_t kRank, int32_t kAxis, bool kReuseSource = false>               \
  void Name(VNPU_TENSOR dst, const LocalTensor<T>& src, const uint32_t* dst_shape,             \
            const uint32_t* src_shape, VNPU_SCRATCH VNPU_LINE) {                               \
    static_assert(kRank == 1 || kRank == 2, "Broadcast takes one or two dimensions");          \
    vnpu::ascendc::ForBroadcast(VNPU_CALL(Broadcast), src, kRank, kAxis, dst_shape, src_shape) \
        .Post({dst.Bits(), vnpu::ascendc::AnyTensor(src).Bits()});                             \
  }
VNPU_BROADCAST(Broadcast)
VNPU_BROADCAST(BroadCast)
#undef VNPU_BROADCAST

template <typename T, bool kInitBitMode = false, uint32_t kMode = 0>
void DropOut(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& mask,
             VNPU_SCRATCH float kept_share, const DropOutShapeInfo& shape, VNPU_LINE) {
  vnpu::ascendc::ForDropOut(VNPU_CALL(DropOut), shape, kMode)
      .Scalars(kept_share)
      .Post({dst, src, mask});
}

template <typename T>
void Pad(const LocalTensor<T>& dst, VNPU_TENSOR src, const PadParams& params,
         VNPU_SCRATCH const PadTiling& tiling, VNPU_LINE) {
  VNPU_CALL(Pad)
      .Shape(tiling.srcHeight, tiling.srcOriWidth, tiling.srcWidth)
      .Sizes(params.leftPad, params.rightPad)
      .Scalars(vnpu::ascendc::BitsOf(static_cast<T>(params.padValue)))
      .Post({vnpu::ascendc::AnyTensor(dst).Bits(), src.Bits()});
}

// As the manual says, leftPad has no effect.
template <typename T>
void UnPad(const LocalTensor<T>& dst, VNPU_TENSOR src, const UnPadParams& params,
           VNPU_SCRATCH const UnPadTiling& tiling, VNPU_LINE) {
  VNPU_CALL(UnPad)
      .Shape(tiling.srcHeight, int64_t{tiling.srcWidth} - params.rightPad, tiling.srcWidth)
      .Post({vnpu::ascendc::AnyTensor(dst).Bits(), src.Bits()});
}

#define VNPU_TRANSPOSE(Name)                                                             \
  template <typename T>                                                                  \
  void Name(const LocalTensor<T>& dst, VNPU_TENSOR src, VNPU_SCRATCH TransposeType type, \
            const ConfusionTransposeTiling& tiling, VNPU_LINE) {                         \
    (type == TransposeType::TRANSPOSE_ND2ND_ONLY                                         \
         ? VNPU_CALL(Transpose).Shape(tiling.param0, tiling.param1)                      \
         : VNPU_CALL(ConfusionTranspose)                                                 \
               .Count(static_cast<int>(type))                                            \
               .Sizes(tiling.param0, tiling.param1, tiling.param2, tiling.param3))       \
        .Post({vnpu::ascendc::AnyTensor(dst).Bits(), src.Bits()});                       \
  }
VNPU_TRANSPOSE(Transpose)
VNPU_TRANSPOSE(ConfusionTranspose)
#undef VNPU_TRANSPOSE

template <const TransDataConfig& kConfig, typename T, typename From, typename To>
void TransData(const LocalTensor<T>& dst, VNPU_TENSOR src,
               VNPU_SCRATCH const TransDataParams<From, To>& params, VNPU_LINE) {
  constexpr bool kToPlain = kConfig.dstFormat == DataFormat::NCDHW;
  constexpr DataFormat kBlocked = kToPlain ? kConfig.srcFormat : kConfig.dstFormat;
  static_assert((kToPlain || kConfig.srcFormat == DataFormat::NCDHW) &&
                    (kBlocked == DataFormat::NDC1HWC0 || kBlocked == DataFormat::FRACTAL_Z_3D),
                "TransData goes between NCDHW and either NDC1HWC0 or FRACTAL_Z_3D");
  const auto [n, c, d, h, w] =
      std::get<kToPlain ? 1 : 0>(std::tie(params.srcLayout, params.dstLayout)).GetShape();
  VNPU_CALL(TransData)
      .Sizes(n, c, d, int64_t{h} * w)
      .Option(vnpu::LibraryOption::kInverse, kToPlain)
      .Option(vnpu::LibraryOption::kFractal, kBlocked == DataFormat::FRACTAL_Z_3D)
      .Post({vnpu::ascendc::AnyTensor(dst).Bits(), src.Bits()});
}
