// The values of __NPU_ARCH__, by which the vendor's library picks what it does.
#pragma once

namespace vnpu::ascendc {

constexpr int kAscend910 = 1001;
constexpr int kAscend310P = 2002;
constexpr int kAtlasA2 = 2201;  // And A3.
constexpr int kAscend310B = 3002;
constexpr int kKirinX90 = 3003;
constexpr int kKirin9030 = 3113;
constexpr int kAscend950 = 3510;

}  // namespace vnpu::ascendc
