#include "common/names.h"

namespace vnpu {

template <>
std::span<const Named<VectorOp>> Names() {
  using enum VectorOp;
  static constexpr Named<VectorOp> kNames[] = {{kAdd, "Add"},
                                               {kSub, "Sub"},
                                               {kMul, "Mul"},
                                               {kDiv, "Div"},
                                               {kMax, "Max"},
                                               {kMin, "Min"},
                                               {kAdds, "Adds"},
                                               {kMuls, "Muls"},
                                               {kMaxs, "Maxs"},
                                               {kMins, "Mins"},
                                               {kDuplicate, "Duplicate"}};
  return kNames;
}

}  // namespace vnpu
