// Gives the arrays that a kernel declares in a local memory their places there.
#pragma once

#include <string>
#include <string_view>

namespace vnpu::cc {

// Takes preprocessed source, and keeps every token on its line. Inside a function or class,
// - `__ubuf__ T a[N];` and `__ubuf__ Struct s{};` become references to a vnpu::ascendc::LocalArray,
//   and likewise in the other local memories.
// Anywhere,
// - `extern __ubuf__ T a[];`, whose size the launch gives, becomes a pointer to the start of UB;
// - every other __ubuf__, __cbuf__, ... is removed.
std::string PlaceLocalArrays(std::string_view source);

}  // namespace vnpu::cc
