// The vendor compiler's lower-case built-ins. docs/built-ins.md lists them.
#pragma once

#include "vnpu/ascendc/builtins/convert.h"
#include "vnpu/ascendc/builtins/copy.h"
#include "vnpu/ascendc/builtins/cube.h"
#include "vnpu/ascendc/builtins/local_array.h"
#include "vnpu/ascendc/builtins/scalar.h"
#include "vnpu/ascendc/builtins/sort.h"
#include "vnpu/ascendc/builtins/sync.h"
#include "vnpu/ascendc/builtins/system.h"
#include "vnpu/ascendc/builtins/vector.h"
