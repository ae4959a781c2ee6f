// These list the instances of a kernel for the vendor's build. Here a launch names its instance.
#pragma once

#define ASCENDC_TPL_ARGS_DECL(...) static_assert(true)
#define ASCENDC_TPL_SEL(...) static_assert(true)
