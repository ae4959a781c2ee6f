#include "client/ascendc/host/task.h"

namespace vnpu::ascendc {

void Task::Add(const Tensor& bytes, check::Mode mode) {
  accesses.push_back({bytes.allocation, mode, {{bytes.offset, bytes.offset + bytes.bytes()}}});
}

void Task::Add(const v1::Footprint& footprint) {
  using enum check::Mode;
  for (const v1::Footprint::Part& part : footprint.parts()) {
    const check::Mode mode = part.atomic()                     ? kAtomic
                             : part.site().access() == "write" ? kWrite
                                                               : kRead;
    Access& access = accesses.emplace_back(Access{part.allocation(), mode, {}, part.site()});
    int64_t end = 0;
    for (int i = 0; i + 1 < part.ranges_size(); i += 2) {
      const int64_t begin = end + part.ranges(i);
      end = begin + part.ranges(i + 1);
      access.ranges.push_back({begin, end});
    }
  }
}

}  // namespace vnpu::ascendc
