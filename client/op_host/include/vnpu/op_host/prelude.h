// What load_op precompiles and puts before every source of op_host. Each of the framework's own
// paths, such as register/op_def_registry.h, leads here.
#pragma once

// Operators count on these arriving with the framework's headers.
#include <algorithm>
#include <array>
#include <climits>
#include <cmath>
#include <cstring>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <set>
#include <sstream>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "securec.h"
#include "vnpu/op_host/contexts.h"
#include "vnpu/op_host/op_def.h"
#include "vnpu/op_host/op_impl.h"
#include "vnpu/op_host/tiling_fields.h"

#define FMK_FUNC_HOST_VISIBILITY
#define FMK_FUNC_DEV_VISIBILITY

// They also name these without std::.
using std::map;
using std::string;
using std::vector;
