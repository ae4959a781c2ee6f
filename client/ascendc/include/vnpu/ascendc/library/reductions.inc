// The reductions along an axis, CumSum and TopK.

#define VNPU_BY_AXIS(Name)                                                          \
  template <typename T, typename Axes, bool kReuseSource = false>                   \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                   \
            VNPU_SCRATCH const uint32_t* shape, bool padded, VNPU_LINE) {           \
    const int64_t pitch = vnpu::ascendc::AnyTensor(src).Padded(shape[1]);           \
    VNPU_CALL(Name)                                                                 \
        .Require(padded || pitch == shape[1], "this chip needs srcInnerPad")        \
        .Shape(shape[0], shape[1], pitch)                                           \
        .Option(vnpu::LibraryOption::kFirstAxis, Axes::kValue == ReducePattern::RA) \
        .Post({dst, src});                                                          \
  }
VNPU_BY_AXIS(ReduceAll)
VNPU_BY_AXIS(ReduceAny)
VNPU_BY_AXIS(ReduceMax)
VNPU_BY_AXIS(ReduceMean)
VNPU_BY_AXIS(ReduceMin)
VNPU_BY_AXIS(ReduceProd)
VNPU_BY_AXIS(ReduceSum)
#undef VNPU_BY_AXIS

template <typename T, int32_t kAxis = -1, bool kReuseSource = false, bool kBasicBlock = false>
void Sum(const LocalTensor<T>& dst, const LocalTensor<T>& src, VNPU_SCRATCH const SumParams& shape,
         VNPU_LINE) {
  VNPU_CALL(Sum)
      .Require(kAxis == -1, "reduceDim must be -1")
      .Shape(shape.outter, shape.n, shape.inner)
      .Post({dst, src});
}

template <typename T, typename Accumulator = T, bool kReuseSource = false, bool kBasicBlock = false,
          int32_t kAxis = -1>
void Mean(const LocalTensor<T>& dst, const LocalTensor<T>& src,
          VNPU_SCRATCH const MeanParams& shape, VNPU_LINE) {
  VNPU_CALL(Mean)
      .Require(kAxis == -1, "reduceDim must be -1")
      .Shape(shape.outter, shape.n, shape.inner)
      .Post({dst, src});
}

template <typename T, bool kReuseSource = false>
void ReduceXorSum(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                  VNPU_SCRATCH uint32_t count, VNPU_LINE) {
  VNPU_CALL(ReduceXorSum).Count(count).Post({dst, src0, src1});
}

template <typename T, const CumSumConfig& kConfig = defaultCumSumConfig>
void CumSum(const LocalTensor<T>& dst, VNPU_TENSOR last_row, const LocalTensor<T>& src,
            VNPU_SCRATCH const CumSumInfo& shape, VNPU_LINE) {
  VNPU_CALL(CumSum)
      .Shape(shape.outter, shape.inner)
      .Option(vnpu::LibraryOption::kFirstAxis, !kConfig.isLastAxis)
      .Post({dst, last_row.If(kConfig.outputLastRow), src});
}

template <typename T, bool kHasIndices = false, bool kHasFinished = false,
          bool kReuseSource = false, TopKMode kMode = TopKMode::TOPK_NORMAL>
void TopK(const LocalTensor<T>& values, const LocalTensor<int32_t>& indices,
          const LocalTensor<T>& src, VNPU_TENSOR src_indices, VNPU_TENSOR finished,
          VNPU_SCRATCH int32_t k, const TopkTiling& /*tiling*/, const TopKInfo& shape,
          bool largest = true, VNPU_LINE) {
  VNPU_CALL(TopK)
      .Shape(shape.outter, shape.n, shape.inner)
      .Sizes(k)
      .Option(vnpu::LibraryOption::kInverse, !largest)
      .Option(vnpu::LibraryOption::kPacked, kMode == TopKMode::TOPK_NSMALL)
      .Post({values, indices, src, src_indices.If(kHasIndices), finished.If(kHasFinished)});
}
