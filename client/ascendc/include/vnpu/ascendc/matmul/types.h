// The types that describe a Matmul: its matrices, callbacks and policy.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/tensor.h"

enum class CubeFormat : uint8_t { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, COLUMN_MAJOR };
enum class LayoutMode : uint8_t { NONE, BSNGD, SBNGD, BNGS1S2, NORMAL };

namespace vnpu::ascendc::matmul {

using CopyOut = void (*)(const void* gm, const AscendC::LocalTensor<int8_t>& sums, const void* how,
                         uint64_t user_info, uint64_t user_data);
using CopyIn = void (*)(const AscendC::LocalTensor<int8_t>& to, const void* gm, int row, int column,
                        int rows, int columns, uint64_t user_info, uint64_t user_data);

struct Callbacks {
  CopyOut c = nullptr;
  CopyIn a = nullptr;
  CopyIn b = nullptr;
};

// Which tiles of C are computed.
enum class Triangle : uint8_t { kAll, kUpper, kLower };

// `Self` tells a built-in policy from a class that derives from it.
template <typename Derived, Triangle kPart>
struct Policy {
  using Self = Derived;
  static constexpr Triangle kTriangle = kPart;
};

}  // namespace vnpu::ascendc::matmul

namespace AscendC {

using ::CubeFormat, ::LayoutMode;

template <TPosition kPosition, CubeFormat kFormat, typename Element, bool kMayTranspose = false,
          LayoutMode kLayout = LayoutMode::NONE, bool kShared = false,
          TPosition kSource = TPosition::GM>
struct MatmulType {
  using T = Element;
  static constexpr TPosition pos = kPosition;
  static constexpr CubeFormat format = kFormat;
  static constexpr bool isTrans = kMayTranspose;
  static constexpr LayoutMode layout = kLayout;
  static constexpr bool ibShare = kShared;
  static constexpr TPosition srcPos = kSource;
  static constexpr bool kIsSparse = false;
};

template <TPosition kPosition, TPosition kIndexPosition, CubeFormat kFormat, typename Element,
          bool kMayTranspose = false, LayoutMode kLayout = LayoutMode::NONE, bool kShared = false>
struct SparseMatmulType : MatmulType<kPosition, kFormat, Element, kMayTranspose, kLayout, kShared> {
  static constexpr TPosition indexPosition = kIndexPosition;
  static constexpr bool kIsSparse = true;
};

// What a callback for C is told of its tile.
struct DataCopyOutParams {
  uint16_t cBurstNum = 0;  // Columns of fractals.
  uint16_t burstLen = 0;   // 32-byte blocks in each.
  uint16_t srcStride = 0;  // Blocks between them.
  uint32_t dstStride = 0;  // As Fixpipe's.
  uint16_t oriNSize = 0;
  bool enUnitFlag = false;
  uint64_t quantScalar = 0;
  uint64_t cbufWorkspaceAddr = 0;  // Of the scales, in L1.
};

template <vnpu::ascendc::matmul::CopyOut kC = nullptr, vnpu::ascendc::matmul::CopyIn kA = nullptr,
          vnpu::ascendc::matmul::CopyIn kB = nullptr>
struct MatmulCallBackFunc {
  static constexpr vnpu::ascendc::matmul::Callbacks kCallbacks = {kC, kA, kB};
};

namespace Impl::Detail {

#define VNPU_MATMUL_POLICY(Name, part)                                             \
  template <const auto& kConfig, typename... Types>                                \
  struct Name : vnpu::ascendc::matmul::Policy<                                     \
                    Name<kConfig, Types...>, /* NOLINT(bugprone-macro-parentheses) \
                                              */                                   \
                    vnpu::ascendc::matmul::Triangle::part> {}

VNPU_MATMUL_POLICY(MatmulPolicy, kAll);
VNPU_MATMUL_POLICY(NBuffer33MatmulPolicy, kAll);
VNPU_MATMUL_POLICY(TrianUpperMatmulPolicy, kUpper);
VNPU_MATMUL_POLICY(TrianLowerMatmulPolicy, kLower);

#undef VNPU_MATMUL_POLICY

}  // namespace Impl::Detail
}  // namespace AscendC

#define MATMUL_POLICY_DEFAULT_OF(Default)      \
  template <const auto& = MM_CFG, typename...> \
  class MATMUL_POLICY = ::AscendC::Impl::Detail::Default
