// SoftMax and its kin. The sums and maxima may be floats where the scores are halves, so no tensor
// need have type T.

template <typename T = void, bool kReuseSource = false, bool kBasicBlock = false, bool kNz = false,
          const SoftmaxConfig& kConfig = SOFTMAX_DEFAULT_CFG, typename U>
void SoftMax(const LocalTensor<U>& dst, VNPU_TENSOR sum, VNPU_TENSOR max, const LocalTensor<U>& src,
             VNPU_SCRATCH const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {},
             VNPU_LINE) {
  vnpu::ascendc::ForSoftMax(VNPU_CALL(SoftMax), shape, src, tiling, kNz, kConfig.mode)
      .Post({dst, sum, max, src});
}

template <typename T, bool kReuseSource = false, bool kBasicBlock = false,
          const SoftmaxConfig& kConfig = SOFTMAX_DEFAULT_CFG>
void SoftMax(const LocalTensor<T>& dst, const LocalTensor<T>& src,
             VNPU_SCRATCH const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {},
             VNPU_LINE) {
  vnpu::ascendc::ForSoftMax(VNPU_CALL(SoftMax), shape, src, tiling, false).Post({dst, {}, {}, src});
}

template <typename T = void, bool kReuseSource = false, bool kBasicBlock = false, bool kNz = false,
          const SoftmaxConfig& kConfig = SOFTMAX_DEFAULT_CFG, typename U>
void SimpleSoftMax(const LocalTensor<U>& dst, VNPU_TENSOR sum, VNPU_TENSOR max,
                   const LocalTensor<U>& src, VNPU_SCRATCH const SoftMaxTiling& tiling,
                   const SoftMaxShapeInfo& shape = {}, VNPU_LINE) {
  vnpu::ascendc::ForSoftMax(VNPU_CALL(SimpleSoftMax), shape, src, tiling, kNz, kConfig.mode)
      .Post({dst, sum, max, src});
}

template <typename T, bool kReuseSource = false, bool kNz = false>
void LogSoftMax(const LocalTensor<T>& dst, const LocalTensor<T>& sum, const LocalTensor<T>& max,
                const LocalTensor<T>& src, VNPU_SCRATCH const LogSoftMaxTiling& tiling,
                const SoftMaxShapeInfo& shape = {}, VNPU_LINE) {
  vnpu::ascendc::ForSoftMax(VNPU_CALL(LogSoftMax), shape, src, tiling, kNz)
      .Post({dst, sum, max, src});
}

template <typename T = void, bool kReuseSource = false, bool kBasicBlock = false, typename U>
void SoftmaxFlash(const LocalTensor<U>& dst, VNPU_TENSOR sum, VNPU_TENSOR max,
                  const LocalTensor<U>& src, VNPU_TENSOR exp_max, VNPU_TENSOR in_sum,
                  VNPU_TENSOR in_max, VNPU_SCRATCH const SoftMaxTiling& tiling, bool update = false,
                  const SoftMaxShapeInfo& shape = {}, VNPU_LINE) {
  vnpu::ascendc::ForSoftMax(VNPU_CALL(SoftmaxFlash), shape, src, tiling, false)
      .Post({dst, sum, max, src, exp_max.If(update), in_sum.If(update), in_max.If(update)});
}

template <typename T = void, bool kUpdate = false, bool kReuseSource = false,
          bool kBasicBlock = false, bool kNz = false,
          const SoftmaxConfig& kConfig = SOFTMAX_DEFAULT_CFG, typename U>
void SoftmaxFlashV2(const LocalTensor<U>& dst, VNPU_TENSOR sum, VNPU_TENSOR max,
                    const LocalTensor<U>& src, VNPU_TENSOR exp_max, VNPU_TENSOR in_sum,
                    VNPU_TENSOR in_max, VNPU_SCRATCH const SoftMaxTiling& tiling,
                    const SoftMaxShapeInfo& shape = {}, VNPU_LINE) {
  vnpu::ascendc::ForSoftMax(VNPU_CALL(SoftmaxFlashV2), shape, src, tiling, kNz, kConfig.mode)
      .Post({dst, sum, max, src, exp_max.If(kUpdate), in_sum.If(kUpdate), in_max.If(kUpdate)});
}

template <typename T = void, bool kUpdate = false, bool kReuseSource = false,
          bool kBasicBlock = false, bool kNz = false,
          const SoftmaxConfig& kConfig = SOFTMAX_DEFAULT_CFG, typename U>
void SoftmaxFlashV2(const LocalTensor<U>& dst, VNPU_TENSOR own_max, VNPU_TENSOR sum,
                    VNPU_TENSOR max, const LocalTensor<U>& src, VNPU_TENSOR exp_max,
                    VNPU_TENSOR in_sum, const LocalTensor<U>& in_max,
                    VNPU_SCRATCH const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {},
                    VNPU_LINE) {
  vnpu::ascendc::ForSoftMax(VNPU_CALL(SoftmaxFlashV2), shape, src, tiling, kNz, kConfig.mode)
      .Require(kConfig.mode == SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC,
               "outReduceMax needs the mode SOFTMAX_OUTPUT_WITHOUT_BRC")
      .Post({dst, sum, max, src, exp_max.If(kUpdate), in_sum.If(kUpdate),
             vnpu::ascendc::AnyTensor(in_max).If(kUpdate), own_max.If(kUpdate)});
}

template <typename T, typename U, bool kUpdate = false, bool kReuseSource = false,
          bool kBasicBlock = false, bool kNz = false,
          const SoftmaxConfig& kConfig = SOFTMAX_DEFAULT_CFG>
void SoftmaxFlashV3(const LocalTensor<T>& dst, const LocalTensor<U>& mean, VNPU_TENSOR sum,
                    VNPU_TENSOR max, const LocalTensor<T>& src, VNPU_TENSOR exp_max,
                    VNPU_TENSOR in_mean, VNPU_TENSOR in_sum, VNPU_TENSOR in_max,
                    VNPU_SCRATCH const SoftMaxTiling& /*tiling*/, const SoftMaxParams& params,
                    VNPU_LINE) {
  VNPU_CALL(SoftmaxFlashV3)
      .Require(params.splitMeanCnt == 8 && !kNz, "splitMeanCnt must be 8, and the format ND")
      .Shape(params.srcM, params.oriSrcK, params.srcK)
      .Sizes(params.loopCnt)
      .Scalars(params.alpha)
      .Post({dst,
             sum,
             max,
             src,
             exp_max.If(kUpdate),
             in_sum.If(kUpdate),
             in_max.If(kUpdate),
             {},
             mean,
             in_mean.If(kUpdate)});
}

template <typename T, bool kReuseSource = false, bool kNz = false>
void SoftmaxGrad(const LocalTensor<T>& dst, const LocalTensor<T>& grad, const LocalTensor<T>& src,
                 VNPU_SCRATCH const SoftMaxTiling& tiling, bool front = false,
                 const SoftMaxShapeInfo& shape = {}, VNPU_LINE) {
  vnpu::ascendc::ForSoftMax(front ? VNPU_CALL(SoftmaxGradFront) : VNPU_CALL(SoftmaxGrad), shape,
                            src, tiling, kNz)
      .Post({dst, grad, src});
}

template <typename T, bool kBasicBlock = false, bool kNz = false>
void SoftmaxGradFront(const LocalTensor<T>& dst, const LocalTensor<T>& grad,
                      const LocalTensor<T>& src, VNPU_SCRATCH const SoftMaxTiling& tiling,
                      const SoftMaxShapeInfo& shape = {}, VNPU_LINE) {
  vnpu::ascendc::ForSoftMax(VNPU_CALL(SoftmaxGradFront), shape, src, tiling, kNz)
      .Post({dst, grad, src});
}
