#include "op_host/shares.h"

#include <algorithm>

#include "util/math_util.h"

int64_t ShareOf(int64_t block, int64_t blocks, int64_t elements, int64_t unit) {
  const int64_t most = Ops::Base::CeilAlign(Ops::Base::CeilDiv(elements, blocks), unit);
  return std::clamp<int64_t>(elements - block * most, 0, most);
}
