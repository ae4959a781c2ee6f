// The activations and the maths functions. Without a count, a call covers all of its source.

#define VNPU_MAP(Name)                                                                         \
  template <typename T, bool kReuseSource = false>                                             \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, VNPU_SCRATCH uint32_t count, \
            VNPU_LINE) {                                                                       \
    VNPU_CALL(Name).Count(count).Post({dst, src});                                             \
  }                                                                                            \
  template <typename T, bool kReuseSource = false>                                             \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, VNPU_SCRATCH VNPU_LINE) {    \
    VNPU_CALL(Name).Count(src.GetSize()).Post({dst, src});                                     \
  }
VNPU_MAP(Acos)
VNPU_MAP(Acosh)
VNPU_MAP(Asin)
VNPU_MAP(Asinh)
VNPU_MAP(Atan)
VNPU_MAP(Atanh)
VNPU_MAP(Ceil)
VNPU_MAP(Cos)
VNPU_MAP(Cosh)
VNPU_MAP(Digamma)
VNPU_MAP(Erf)
VNPU_MAP(Erfc)
VNPU_MAP(Floor)
VNPU_MAP(Frac)
VNPU_MAP(Lgamma)
VNPU_MAP(Log)
VNPU_MAP(Log10)
VNPU_MAP(Log2)
VNPU_MAP(Round)
VNPU_MAP(Sigmoid)
VNPU_MAP(Sign)
VNPU_MAP(Sin)
VNPU_MAP(Sinh)
VNPU_MAP(Tan)
VNPU_MAP(Tanh)
VNPU_MAP(Trunc)
#undef VNPU_MAP

#define VNPU_GELU(Name)                                                                        \
  template <typename T, bool kHighPrecision = false, bool kHighPerformance = false>            \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, VNPU_SCRATCH uint32_t count, \
            VNPU_LINE) {                                                                       \
    VNPU_CALL(Name).Count(count).Post({dst, src});                                             \
  }
VNPU_GELU(FasterGelu)
VNPU_GELU(FasterGeluV2)
VNPU_GELU(Gelu)
#undef VNPU_GELU

#define VNPU_CLAMP(Name)                                                                       \
  template <typename T, bool kReuseSource = false>                                             \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, VNPU_SCRATCH PrimT<T> bound, \
            uint32_t count, VNPU_LINE) {                                                       \
    VNPU_CALL(Name).Count(count).Scalars(vnpu::ascendc::ValueOf(bound)).Post({dst, src});      \
  }
VNPU_CLAMP(ClampMax)
VNPU_CLAMP(ClampMin)
#undef VNPU_CLAMP

#define VNPU_MAP_PAIRS(Name)                                                                   \
  template <typename T, bool kReuseSource = false>                                             \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, \
            VNPU_SCRATCH uint32_t count, VNPU_LINE) {                                          \
    VNPU_CALL(Name).Count(count).Post({dst, src0, src1});                                      \
  }                                                                                            \
  template <typename T, bool kReuseSource = false>                                             \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, \
            VNPU_SCRATCH VNPU_LINE) {                                                          \
    VNPU_CALL(Name).Count(src0.GetSize()).Post({dst, src0, src1});                             \
  }
VNPU_MAP_PAIRS(Fmod)
VNPU_MAP_PAIRS(GeGLU)
VNPU_MAP_PAIRS(Power)
VNPU_MAP_PAIRS(ReGlu)
VNPU_MAP_PAIRS(Xor)
#undef VNPU_MAP_PAIRS

template <typename T, bool kReuseSource = false>
void Power(const LocalTensor<T>& dst, const LocalTensor<T>& base, PrimT<T> exponent,
           VNPU_SCRATCH uint32_t count, VNPU_LINE) {
  VNPU_CALL(Power).Count(count).Scalars(vnpu::ascendc::ValueOf(exponent)).Post({dst, base, {}});
}
template <typename T, bool kReuseSource = false>
void Power(const LocalTensor<T>& dst, const LocalTensor<T>& base, PrimT<T> exponent,
           VNPU_SCRATCH VNPU_LINE) {
  VNPU_CALL(Power)
      .Count(base.GetSize())
      .Scalars(vnpu::ascendc::ValueOf(exponent))
      .Post({dst, base, {}});
}
template <typename T, bool kReuseSource = false>
void Power(const LocalTensor<T>& dst, PrimT<T> base, const LocalTensor<T>& exponent,
           VNPU_SCRATCH uint32_t count, VNPU_LINE) {
  VNPU_CALL(Power).Count(count).Scalars(vnpu::ascendc::ValueOf(base)).Post({dst, {}, exponent});
}
template <typename T, bool kReuseSource = false>
void Power(const LocalTensor<T>& dst, PrimT<T> base, const LocalTensor<T>& exponent,
           VNPU_SCRATCH VNPU_LINE) {
  VNPU_CALL(Power)
      .Count(exponent.GetSize())
      .Scalars(vnpu::ascendc::ValueOf(base))
      .Post({dst, {}, exponent});
}

template <typename T, bool kReuseSource = false>
void SwiGLU(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
            float beta, VNPU_SCRATCH uint32_t count, VNPU_LINE) {
  VNPU_CALL(SwiGLU).Count(count).Scalars(beta).Post({dst, src0, src1});
}
template <typename T, bool kReuseSource = false>
void SwiGLU(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
            float beta, VNPU_SCRATCH VNPU_LINE) {
  VNPU_CALL(SwiGLU).Count(src0.GetSize()).Scalars(beta).Post({dst, src0, src1});
}

template <typename T, uint8_t kTaylorTerms, bool kReuseSource = false>
void Exp(const LocalTensor<T>& dst, const LocalTensor<T>& src, VNPU_SCRATCH uint32_t count,
         VNPU_LINE) {
  VNPU_CALL(Exp).Count(count).Sizes(kTaylorTerms).Post({dst, src});
}
