// The cube core's part of the basic API. docs/cube.md describes it.
#pragma once

#include "vnpu/ascendc/cube/enhanced_copy.h"
#include "vnpu/ascendc/cube/fixpipe.h"
#include "vnpu/ascendc/cube/layout_copy.h"
#include "vnpu/ascendc/cube/legacy.h"
#include "vnpu/ascendc/cube/load.h"
#include "vnpu/ascendc/cube/load_3d.h"
#include "vnpu/ascendc/cube/mmad.h"
