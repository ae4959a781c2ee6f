// The __global__ functions of a source, and the cores that each one wants.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "client/cc/outline.h"
#include "vnpu/types.h"

namespace vnpu::cc {

struct Kernel {
  bool StatesCores() const { return !cores.empty() || !task_types.empty(); }

  const Declaration* declaration;
  // With its namespaces and parameters, which tells it from the others in any compilation.
  std::string signature;
  std::string cores;                    // By attribute: "CUBES, VECTORS", or empty.
  std::vector<std::string> task_types;  // The calls that KERNEL_TASK_TYPE and its kin left.
  bool only_vector_cores = false;       // By all that it states.
};

// Only those with a body. Throws InvalidArgument for a malformed attribute.
std::vector<Kernel> KernelsIn(const Outline& outline);

// The cores that the vendor's compiler would infer from the instructions of each kernel that states
// none: "1, 0" or "1, 2" by its signature, and no entry for one that needs only vector cores.
//
// A kernel's code is every declaration that it names, directly or not. The two outlines are one and
// the same unless the source is compiled for each kind of core.
using InferredCores = std::map<std::string, std::string>;
InferredCores InferCores(const Outline& for_vector, const Outline& for_cube);

// By signature: the kinds of core for which the preprocessor leaves statements of their own in the
// kernel's body.
using KindsByKernel = std::map<std::string, std::set<CoreKind>>;
KindsByKernel KindsWithOwnCode(const Outline& for_vector, const Outline& for_cube);

}  // namespace vnpu::cc
