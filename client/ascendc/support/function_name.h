#pragma once

#include <string>

namespace vnpu::ascendc {

// "ns::Kernel::CopyIn" for a symbol or a plain name: no return type, parameters or template
// arguments.
std::string ShortFunctionName(const char* symbol);

}  // namespace vnpu::ascendc
