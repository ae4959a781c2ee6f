// Of the tiling API, vnpu has the platform query.
#pragma once

#include "tiling/platform/platform_ascendc.h"
