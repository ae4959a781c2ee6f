// REG_OP repeats an OpDef for graphs. Each step of its chain is dropped.
#pragma once

#include "vnpu/op_host/graph_mode.h"

namespace vnpu::op_host {

struct Prototype {
  constexpr Prototype Next() const { return *this; }
};

}  // namespace vnpu::op_host

#define REG_OP(Type) \
  [[maybe_unused]] constexpr auto kPrototypeOf##Type = ::vnpu::op_host::Prototype()
#define INPUT(...) Next()
#define OPTIONAL_INPUT(...) Next()
#define DYNAMIC_INPUT(...) Next()
#define OUTPUT(...) Next()
#define DYNAMIC_OUTPUT(...) Next()
#define ATTR(...) Next()
#define REQUIRED_ATTR(...) Next()
#define DATATYPE(...) Next()
#define OP_END_FACTORY_REG(Type) Next();
