#include "vnpu/ascendc/cube/load_3d.h"

#include "client/ascendc/kernel/kernel_core.h"
#include "client/ascendc/kernel/post_arguments.h"
#include "common/isa/cube_arguments.h"

namespace vnpu::ascendc {
namespace {

struct Image {
  ImageAxis height;
  ImageAxis width;
};

struct LoadRegisters {
  Image images[2];  // By FmatrixMode.
  uint64_t pad_bits = 0;
  AscendC::LoadDataRepeatParam repeat;
  uint32_t boundary = 0;
};

LoadRegisters& CurrentLoadRegisters() { return KernelCore::Current().State<LoadRegisters>(); }

ImageAxis WithFilter(ImageAxis axis, int stride, int filter, bool large, int dilation) {
  axis.stride = stride;
  axis.filter = filter + (large ? 256 : 0);
  axis.dilation = dilation;
  return axis;
}

}  // namespace

void SetLoadPadBits(uint64_t bits) { CurrentLoadRegisters().pad_bits = bits; }

void PostLoad(const Operand& to, const Operand& from, const Load3DParams& how, Line line) {
  if (how.enSmallK) NotImplemented("LoadData with enSmallK", line);
  const LoadRegisters& registers = CurrentLoadRegisters();
  const Image& image = registers.images[how.fMatrixCtrl ? 1 : 0];
  const LoadData3DArguments load{.height = WithFilter(image.height, how.strideH, how.filterH,
                                                      how.filterSizeH, how.dilationFilterH),
                                 .width = WithFilter(image.width, how.strideW, how.filterW,
                                                     how.filterSizeW, how.dilationFilterW),
                                 .channels = how.channelSize,
                                 .first_row = how.mStartPt,
                                 .rows = how.mExtension,
                                 .first_column = how.kStartPt,
                                 .columns = how.kExtension,
                                 .transpose = how.enTranspose,
                                 .repeats = registers.repeat.repeatTime,
                                 .repeat_stride = registers.repeat.repeatStride,
                                 .repeat_columns = registers.repeat.repeatMode != 0,
                                 .boundary = registers.boundary};
  PostWith(CubeOp::kLoadData3D, {to, from}, load, line, registers.pad_bits);
}

void PostLoad(const Operand& to, const Operand& from, const AscendC::LoadData3DParamsV2Pro& how,
              Line line) {
  const auto extent = [&](int i) { return static_cast<uint16_t>(how.extConfig >> 16 * i); };
  const auto filter = [&](int i) { return static_cast<uint8_t>(how.filterConfig >> 8 * i); };
  PostLoad(to, from,
           Load3DParams{.channelSize = how.channelSize,
                        .kExtension = extent(0),
                        .mExtension = extent(1),
                        .kStartPt = extent(2),
                        .mStartPt = extent(3),
                        .strideW = filter(0),
                        .strideH = filter(1),
                        .filterW = filter(2),
                        .filterH = filter(3),
                        .dilationFilterW = filter(4),
                        .dilationFilterH = filter(5),
                        .enTranspose = how.enTranspose,
                        .enSmallK = how.enSmallK,
                        .filterSizeW = how.filterSizeW,
                        .filterSizeH = how.filterSizeH,
                        .fMatrixCtrl = how.fMatrixCtrl},
           line);
}

}  // namespace vnpu::ascendc

namespace AscendC {

using vnpu::ascendc::CurrentLoadRegisters;

void SetFmatrix(uint16_t height, uint16_t width, const uint8_t pads[PAD_SIZE],
                const FmatrixMode& mode) {
  CurrentLoadRegisters().images[mode == FmatrixMode::FMATRIX_LEFT ? 0 : 1] = {
      {height, pads[2], pads[3]}, {width, pads[0], pads[1]}};
}

void SetLoadDataRepeat(const LoadDataRepeatParam& repeat) {
  CurrentLoadRegisters().repeat = repeat;
}
void SetLoadDataBoundary(uint32_t bytes) { CurrentLoadRegisters().boundary = bytes; }

}  // namespace AscendC
