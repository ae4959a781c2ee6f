#include "affine_tiling.h"

#include "a_header_that_only_this_chip_has.h"

unsigned RegisterTiling::Run() { return 0; }
