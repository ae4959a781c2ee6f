// Quantisation, for a whole tensor or by channel.

template <typename T, bool kReuseSource = false,
          const AscendQuantConfig& kConfig = ASCEND_QUANT_DEFAULT_CFG>
void AscendQuant(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src,
                 VNPU_SCRATCH float scale, float offset, uint32_t count, VNPU_LINE) {
  VNPU_CALL(AscendQuant).Count(count).Scalars(scale, offset).Post({dst, src});
}
template <typename T, bool kReuseSource = false,
          const AscendQuantConfig& kConfig = ASCEND_QUANT_DEFAULT_CFG>
void AscendQuant(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src,
                 VNPU_SCRATCH float scale, float offset, VNPU_LINE) {
  VNPU_CALL(AscendQuant)
      .Count(kConfig.calcCount != 0 ? kConfig.calcCount : src.GetSize())
      .Scalars(scale, offset)
      .Post({dst, src});
}
template <typename T, bool kReuseSource = false,
          const AscendQuantConfig& kConfig = ASCEND_QUANT_DEFAULT_CFG>
void AscendQuant(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src,
                 VNPU_SCRATCH const LocalTensor<T>& scales, PrimT<T> offset, uint32_t channels,
                 uint32_t count, VNPU_LINE) {
  vnpu::ascendc::ForChannels(VNPU_CALL(AscendQuant), channels, count)
      .Scalars(0, vnpu::ascendc::ValueOf(offset))
      .Post({dst, src, scales});
}
template <typename T, bool kReuseSource = false,
          const AscendQuantConfig& kConfig = ASCEND_QUANT_DEFAULT_CFG>
void AscendQuant(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src,
                 VNPU_SCRATCH const LocalTensor<T>& scales, PrimT<T> offset, VNPU_LINE) {
  vnpu::ascendc::ForChannels(VNPU_CALL(AscendQuant), scales.GetSize(), src.GetSize())
      .Scalars(0, vnpu::ascendc::ValueOf(offset))
      .Post({dst, src, scales});
}
template <typename T, bool kReuseSource = false,
          const AscendQuantConfig& kConfig = ASCEND_QUANT_DEFAULT_CFG>
void AscendQuant(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src,
                 VNPU_SCRATCH const LocalTensor<T>& scales, const LocalTensor<T>& offsets,
                 uint32_t channels, uint32_t offset_count, uint32_t count, VNPU_LINE) {
  vnpu::ascendc::ForChannels(VNPU_CALL(AscendQuant), channels, count)
      .Require(offset_count == channels, "offsetCount must equal scaleCount")
      .Post({dst, src, scales, offsets});
}
template <typename T, bool kReuseSource = false,
          const AscendQuantConfig& kConfig = ASCEND_QUANT_DEFAULT_CFG>
void AscendQuant(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src,
                 VNPU_SCRATCH const LocalTensor<T>& scales, const LocalTensor<T>& offsets,
                 VNPU_LINE) {
  vnpu::ascendc::ForChannels(VNPU_CALL(AscendQuant), scales.GetSize(), src.GetSize())
      .Post({dst, src, scales, offsets});
}

template <typename T, typename Scale, DeQuantMode kMode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
void AscendDequant(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src,
                   const LocalTensor<Scale>& scales, VNPU_SCRATCH DequantParams shape, VNPU_LINE) {
  vnpu::ascendc::ForDequant(VNPU_CALL(AscendDequant), dst, shape, kMode)
      .Option(vnpu::LibraryOption::kWideScales, sizeof(Scale) == 8)
      .Post({dst, src, vnpu::ascendc::DequantScales(scales)});
}
template <typename T, typename Scale, DeQuantMode kMode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
void AscendDequant(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src,
                   const LocalTensor<Scale>& scales, VNPU_SCRATCH uint32_t count, VNPU_LINE) {
  vnpu::ascendc::ForDequant(VNPU_CALL(AscendDequant), dst, {1, src.GetSize(), count}, kMode)
      .Option(vnpu::LibraryOption::kWideScales, sizeof(Scale) == 8)
      .Post({dst, src, vnpu::ascendc::DequantScales(scales)});
}
template <typename T, typename Scale, DeQuantMode kMode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
void AscendDequant(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src,
                   const LocalTensor<Scale>& scales, VNPU_SCRATCH VNPU_LINE) {
  vnpu::ascendc::ForDequant(VNPU_CALL(AscendDequant), dst, {1, src.GetSize(), scales.GetSize()},
                            kMode)
      .Option(vnpu::LibraryOption::kWideScales, sizeof(Scale) == 8)
      .Post({dst, src, vnpu::ascendc::DequantScales(scales)});
}
template <typename T, typename Scale, DeQuantMode kMode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
void AscendDequant(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src, Scale scale,
                   VNPU_SCRATCH DequantParams shape, VNPU_LINE) {
  vnpu::ascendc::ForDequant(VNPU_CALL(AscendDequant), dst, shape, kMode)
      .Scalars(vnpu::ascendc::ValueOf(scale))
      .Post({dst, src});
}

template <typename From, typename To, bool kTransposed>
void AscendAntiQuant(const LocalTensor<To>& dst, const LocalTensor<From>& src,
                     const LocalTensor<To>& offsets, const LocalTensor<To>& scales,
                     VNPU_SCRATCH uint32_t k, const AntiQuantShapeInfo& shape = {}, VNPU_LINE) {
  vnpu::ascendc::ForAntiQuant(VNPU_CALL(AscendAntiQuant), src.GetSize(), k, kTransposed,
                              scales.GetSize(), shape, scales, offsets)
      .Post({dst, src, scales, offsets});
}
template <typename From, typename To, bool kTransposed>
void AscendAntiQuant(const LocalTensor<To>& dst, const LocalTensor<From>& src,
                     const LocalTensor<To>& scales, VNPU_SCRATCH uint32_t k,
                     const AntiQuantShapeInfo& shape = {}, VNPU_LINE) {
  vnpu::ascendc::ForAntiQuant(VNPU_CALL(AscendAntiQuant), src.GetSize(), k, kTransposed,
                              scales.GetSize(), shape, scales, scales)
      .Post({dst, src, scales});
}
template <typename From, typename To, bool kTransposed>
void AscendAntiQuant(const LocalTensor<To>& dst, const LocalTensor<From>& src, To offset, To scale,
                     VNPU_SCRATCH uint32_t /*k*/, const AntiQuantShapeInfo& /*shape*/ = {},
                     VNPU_LINE) {
  VNPU_CALL(AscendAntiQuant)
      .Count(src.GetSize())
      .Scalars(vnpu::ascendc::ValueOf(scale), vnpu::ascendc::ValueOf(offset))
      .Post({dst, src});
}
