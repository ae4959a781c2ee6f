// Turns the arguments of `vnpu cc` into g++'s.
#pragma once

#include <string>
#include <vector>

namespace vnpu::cc {

struct Invocation {
  std::string compiler = "g++";
  std::vector<std::string> arguments;
  std::vector<std::string> inputs;
  bool preprocess_only = false;
  bool links = true;
  bool help = false;
};

// Throws InvalidArgument for a value that one of our own options cannot take.
Invocation ReadArguments(const std::vector<std::string>& arguments);

}  // namespace vnpu::cc
