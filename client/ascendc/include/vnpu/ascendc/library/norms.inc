// LayerNorm and its kin.

template <typename T, bool kReuseSource = false>
void LayerNorm(const LocalTensor<T>& y, const LocalTensor<T>& mean, const LocalTensor<T>& variance,
               const LocalTensor<T>& x, const LocalTensor<T>& gamma, const LocalTensor<T>& beta,
               VNPU_SCRATCH PrimT<T> epsilon, const LayerNormTiling& tiling, VNPU_LINE) {
  vnpu::ascendc::ForNorm(VNPU_CALL(LayerNorm), tiling)
      .Scalars(vnpu::ascendc::ValueOf(epsilon))
      .Post({y, mean, variance, x, gamma, beta});
}

template <typename U, typename T, bool kReuseSource = false,
          const LayerNormConfig& kConfig = LNCFG_NORM>
void LayerNorm(const LocalTensor<T>& y, const LocalTensor<float>& mean,
               const LocalTensor<float>& rstd, const LocalTensor<T>& x, const LocalTensor<U>& gamma,
               const LocalTensor<U>& beta, float epsilon, VNPU_SCRATCH const LayerNormPara& shape,
               const LayerNormSeparateTiling& /*tiling*/, VNPU_LINE) {
  VNPU_CALL(LayerNorm)
      .Require(!kConfig.isOnlyOutput, "isOnlyOutput must be false")
      .Shape(shape.aLength, shape.rLength, shape.rLengthWithPadding)
      .Scalars(epsilon)
      .Option(vnpu::LibraryOption::kReciprocal, kConfig.isOutputRstd)
      .Post({y, mean, rstd, x, vnpu::ascendc::AnyTensor(gamma).If(!kConfig.isNoGamma),
             vnpu::ascendc::AnyTensor(beta).If(!kConfig.isNoBeta)});
}

template <typename U, typename T, bool kReuseSource = false,
          const NormalizeConfig& kConfig = NLCFG_NORM>
void Normalize(const LocalTensor<T>& y, const LocalTensor<float>& rstd,
               const LocalTensor<float>& mean, const LocalTensor<float>& variance,
               const LocalTensor<T>& x, const LocalTensor<U>& gamma, const LocalTensor<U>& beta,
               VNPU_SCRATCH float epsilon, const NormalizePara& shape, VNPU_LINE) {
  VNPU_CALL(Normalize)
      .Require(!kConfig.isOnlyOutput && kConfig.reducePattern == ReducePattern::AR,
               "isOnlyOutput must be false, and the pattern AR")
      .Shape(shape.aLength, shape.rLength, shape.rLengthWithPadding)
      .Scalars(epsilon)
      .Post({y, rstd, mean, variance, x, vnpu::ascendc::AnyTensor(gamma).If(!kConfig.isNoGamma),
             vnpu::ascendc::AnyTensor(beta).If(!kConfig.isNoBeta)});
}

template <typename T, bool kBasicBlock = false>
void RmsNorm(const LocalTensor<T>& y, const LocalTensor<T>& x, const LocalTensor<T>& gamma,
             VNPU_SCRATCH PrimT<T> epsilon, const RmsNormTiling& tiling, VNPU_LINE) {
  vnpu::ascendc::ForNorm(VNPU_CALL(RmsNorm), tiling)
      .Scalars(vnpu::ascendc::ValueOf(epsilon))
      .Post({y, x, gamma});
}

template <typename T, bool kReuseSource = false, bool kBasicBlock = false>
void DeepNorm(const LocalTensor<T>& y, const LocalTensor<T>& mean, const LocalTensor<T>& variance,
              const LocalTensor<T>& x, const LocalTensor<T>& gx, const LocalTensor<T>& beta,
              const LocalTensor<T>& gamma, VNPU_SCRATCH PrimT<T> alpha, PrimT<T> epsilon,
              const DeepNormTiling& tiling, VNPU_LINE) {
  vnpu::ascendc::ForNorm(VNPU_CALL(DeepNorm), tiling)
      .Scalars(vnpu::ascendc::ValueOf(epsilon), vnpu::ascendc::ValueOf(alpha))
      .Post({y, mean, variance, x, gamma, beta, gx});
}

template <typename T, bool kReuseSource = false>
void GroupNorm(const LocalTensor<T>& y, const LocalTensor<T>& mean, const LocalTensor<T>& variance,
               const LocalTensor<T>& x, const LocalTensor<T>& gamma, const LocalTensor<T>& beta,
               VNPU_SCRATCH PrimT<T> epsilon, const GroupNormTiling& tiling, VNPU_LINE) {
  if (tiling.hw * sizeof(T) % 32 != 0)
    vnpu::ascendc::NotImplemented("GroupNorm on channels that do not fill whole blocks", line);
  VNPU_CALL(GroupNorm)
      .Shape(int64_t{tiling.n} * tiling.c, tiling.hw)
      .Sizes(tiling.c, tiling.g)
      .Scalars(vnpu::ascendc::ValueOf(epsilon))
      .Post({y, mean, variance, x, gamma, beta});
}

template <typename T, bool kReuseSource = false, bool kBasicBlock = false>
void BatchNorm(const LocalTensor<T>& y, const LocalTensor<T>& mean, const LocalTensor<T>& variance,
               const LocalTensor<T>& x, const LocalTensor<T>& gamma, const LocalTensor<T>& beta,
               VNPU_SCRATCH PrimT<T> epsilon, const BatchNormTiling& tiling, VNPU_LINE) {
  VNPU_CALL(BatchNorm)
      .Shape(tiling.originalBLength, tiling.meanVarSize)
      .Scalars(vnpu::ascendc::ValueOf(epsilon))
      .Post({y, mean, variance, x, gamma, beta});
}

template <typename T, bool kReuseSource = false>
void LayerNormGrad(const LocalTensor<T>& dx, const LocalTensor<T>& normalised,
                   const LocalTensor<T>& dy, const LocalTensor<T>& x,
                   const LocalTensor<T>& variance, const LocalTensor<T>& mean,
                   const LocalTensor<T>& gamma, VNPU_SCRATCH PrimT<T> epsilon,
                   const LayerNormGradTiling& tiling, const LayerNormGradShapeInfo& shape = {},
                   VNPU_LINE) {
  vnpu::ascendc::ForNorm(VNPU_CALL(LayerNormGrad), tiling)
      .Require(shape.dataFormat == DataFormat::ND, "the format must be ND")
      .Scalars(vnpu::ascendc::ValueOf(epsilon))
      .Post({dx, normalised, dy, x, variance, mean, gamma});
}

template <typename T, bool kReuseSource = false>
void LayerNormGradBeta(const LocalTensor<T>& d_gamma, const LocalTensor<T>& d_beta,
                       const LocalTensor<T>& normalised, const LocalTensor<T>& dy,
                       VNPU_SCRATCH const LayerNormGradBetaTiling& tiling, VNPU_LINE) {
  vnpu::ascendc::ForNorm(VNPU_CALL(LayerNormGradBeta), tiling)
      .Post({d_gamma, d_beta, normalised, dy});
}

template <typename T, typename U, bool kReuseSource = false,
          const WelfordUpdateConfig& kConfig = WFUPDATE_DEFAULT_CFG>
void WelfordUpdate(const LocalTensor<U>& mean, const LocalTensor<U>& squares,
                   const LocalTensor<U>& old_mean, const LocalTensor<U>& old_squares,
                   const LocalTensor<T>& x, VNPU_SCRATCH const WelfordUpdateParam& params,
                   VNPU_LINE) {
  VNPU_CALL(WelfordUpdate)
      .Require(params.rnLength == 1, "rnLength must be 1")
      .Shape(1, params.abComputeLength,
             kConfig.isInplace ? params.abLength : params.abComputeLength)
      .Scalars(params.nRec)
      .Post({mean, squares, old_mean, old_squares, x});
}

template <bool kReuseSource = false>
void WelfordFinalize(VNPU_TENSOR mean, VNPU_TENSOR variance, VNPU_TENSOR means, VNPU_TENSOR squares,
                     VNPU_SCRATCH const WelfordFinalizePara& params, VNPU_LINE) {
  VNPU_CALL(WelfordFinalize)
      .Count(params.abLength)
      .Sizes(params.rnLength, params.headCount, params.headCountLength, params.tailCount)
      .Scalars(params.rRec, params.abRec)
      .Post({mean, variance, means, squares});
}

template <bool kReuseSource = false>
void WelfordFinalize(VNPU_TENSOR mean, VNPU_TENSOR variance, VNPU_TENSOR means, VNPU_TENSOR squares,
                     const LocalTensor<int32_t>& counts,
                     VNPU_SCRATCH const WelfordFinalizePara& params, VNPU_LINE) {
  VNPU_CALL(WelfordFinalize)
      .Count(params.abLength)
      .Scalars(params.rRec)
      .Post({mean, variance, means, squares, counts});
}
