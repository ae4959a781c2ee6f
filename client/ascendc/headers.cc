// Holds the headers that only kernels include to the project's warnings and lint.
#include "vnpu/ascendc/tensor.h"
#include "vnpu/ascendc/vector_state.h"
