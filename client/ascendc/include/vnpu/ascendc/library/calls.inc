// The calls that have a form with scratch space and one without: see library.h.
namespace AscendC {

#include "vnpu/ascendc/library/elementwise.inc"
#include "vnpu/ascendc/library/norms.inc"
#include "vnpu/ascendc/library/quantisation.inc"
#include "vnpu/ascendc/library/reductions.inc"
#include "vnpu/ascendc/library/shaping.inc"
#include "vnpu/ascendc/library/softmax.inc"

}  // namespace AscendC
