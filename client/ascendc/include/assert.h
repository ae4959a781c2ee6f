// C's header, but where kernels are compiled, assert also takes a format and its arguments. Like
// C's it has no guard, so a later #include <cassert> keeps that form.
#pragma GCC system_header

#include_next <assert.h>

#ifdef ascendc_assert
#undef assert
#ifdef NDEBUG
#define assert(...) static_cast<void>(0)
#else
#define assert(...) ascendc_assert(__VA_ARGS__)
#endif
#endif
