// Matmul, written from the vendor's documented behaviour. docs/matmul.md lists what works.
#pragma once

#include "kernel_operator.h"
#include "vnpu/ascendc/matmul/matmul.h"
