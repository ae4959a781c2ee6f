// LoadData in three dimensions (img2col), and the registers that configure it.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/tensor.h"

namespace vnpu::ascendc {

// LoadData3DParamsV2 without its typed padding value.
struct Load3DParams {
  uint8_t padList[4] = {};  // Left, right, top, bottom.
  uint16_t l1H = 0;
  uint16_t l1W = 0;
  uint16_t channelSize = 0;
  uint16_t kExtension = 0;
  uint16_t mExtension = 0;
  uint16_t kStartPt = 0;
  uint16_t mStartPt = 0;
  uint8_t strideW = 1;
  uint8_t strideH = 1;
  uint8_t filterW = 1;
  uint8_t filterH = 1;
  uint8_t dilationFilterW = 1;
  uint8_t dilationFilterH = 1;
  bool enTranspose = false;
  bool enSmallK = false;
  bool filterSizeW = false;  // Adds 256 to filterW.
  bool filterSizeH = false;
  bool fMatrixCtrl = false;  // The right one of the two image registers.
};

}  // namespace vnpu::ascendc

namespace AscendC {

inline constexpr int32_t PAD_SIZE = 4;

template <typename T>
struct LoadData3DParamsV2 : vnpu::ascendc::Load3DParams {
  constexpr LoadData3DParamsV2() = default;
  constexpr LoadData3DParamsV2(const uint8_t* pads, uint16_t height, uint16_t width,
                               uint16_t channels, uint16_t columns, uint16_t rows,
                               uint16_t first_column, uint16_t first_row, uint8_t stride_w,
                               uint8_t stride_h, uint8_t filter_w, uint8_t filter_h,
                               uint8_t dilation_w, uint8_t dilation_h, bool transpose, bool small_k,
                               T padding, bool wide = false, bool tall = false, bool right = false)
      : Load3DParams{{pads[0], pads[1], pads[2], pads[3]},
                     height,
                     width,
                     channels,
                     columns,
                     rows,
                     first_column,
                     first_row,
                     stride_w,
                     stride_h,
                     filter_w,
                     filter_h,
                     dilation_w,
                     dilation_h,
                     transpose,
                     small_k,
                     wide,
                     tall,
                     right},
        padValue(padding) {}

  T padValue = T();
};

// The image and the padding come from their registers.
struct LoadData3DParamsV2Pro {
  constexpr LoadData3DParamsV2Pro() = default;
  constexpr LoadData3DParamsV2Pro(uint16_t channels, bool transpose, bool small_k, bool wide,
                                  bool tall, bool right, uint64_t extents, uint64_t filter)
      : channelSize(channels),
        enTranspose(transpose),
        enSmallK(small_k),
        filterSizeW(wide),
        filterSizeH(tall),
        fMatrixCtrl(right),
        extConfig(extents),
        filterConfig(filter) {}

  uint16_t channelSize = 0;
  bool enTranspose = false;
  bool enSmallK = false;
  bool filterSizeW = false;
  bool filterSizeH = false;
  bool fMatrixCtrl = false;
  // From the lowest bits up: kExtension, mExtension, kStartPt and mStartPt.
  uint64_t extConfig = 0;
  // Likewise a byte each for the strides, the filter's sizes and the dilations, width first.
  uint64_t filterConfig = 0x010101010101;
};

struct IsResetLoad3dConfig {
  constexpr IsResetLoad3dConfig(bool sets_image = true, bool sets_padding = true)
      : isSetFMatrix(sets_image), isSetPadding(sets_padding) {}

  bool isSetFMatrix;
  bool isSetPadding;
};
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG;

enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };

struct LoadDataRepeatParam {
  constexpr LoadDataRepeatParam() = default;
  constexpr LoadDataRepeatParam(uint16_t stride, uint8_t repeats, uint8_t along_columns,
                                uint16_t only_for_the_950 = 0)
      : repeatStride(stride),
        repeatTime(repeats),
        repeatMode(along_columns),
        dstStride(only_for_the_950) {}

  uint16_t repeatStride = 0;
  uint8_t repeatTime = 1;
  uint8_t repeatMode = 0;
  uint16_t dstStride = 0;
};

void SetFmatrix(uint16_t height, uint16_t width, const uint8_t pads[PAD_SIZE],
                const FmatrixMode& mode);
void SetLoadDataRepeat(const LoadDataRepeatParam& repeat);
void SetLoadDataBoundary(uint32_t bytes);

}  // namespace AscendC

namespace vnpu::ascendc {

void SetLoadPadBits(uint64_t bits);
// The image and the padding come from their registers, not from `how`.
void PostLoad(const Operand& to, const Operand& from, const Load3DParams& how, Line line);
void PostLoad(const Operand& to, const Operand& from, const AscendC::LoadData3DParamsV2Pro& how,
              Line line);

}  // namespace vnpu::ascendc

namespace AscendC {

template <typename T>
void SetLoadDataPaddingValue(T value) {
  vnpu::ascendc::SetLoadPadBits(vnpu::ascendc::BitsOf(value));
}

template <typename T, const IsResetLoad3dConfig& kSets = IS_RESER_LOAD3D_DEFAULT_CONFIG,
          typename U = typename LocalTensor<T>::PrimType>
void LoadData(const LocalTensor<T>& to, const LocalTensor<T>& from,
              const LoadData3DParamsV2<U>& how, vnpu::ascendc::Line line = {}) {
  if (kSets.isSetFMatrix) {
    SetFmatrix(how.l1H, how.l1W, how.padList, static_cast<FmatrixMode>(how.fMatrixCtrl));
  }
  if (kSets.isSetPadding) SetLoadDataPaddingValue(how.padValue);
  vnpu::ascendc::PostLoad(to.operand(), from.operand(), how, line);
}

template <typename T>
void LoadData(const LocalTensor<T>& to, const LocalTensor<T>& from,
              const LoadData3DParamsV2Pro& how, vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostLoad(to.operand(), from.operand(), how, line);
}

}  // namespace AscendC
