// One call of an operator, as vnpu/ops/_host.py writes it: 64-bit numbers, and byte strings that
// follow their length.
#pragma once

#include <cstdint>
#include <deque>
#include <istream>
#include <string>
#include <vector>

#include "vnpu/op_host/node.h"

namespace vnpu::op_host {

class Request {
 public:
  // Throws if the input ends early.
  Request(const std::string& type, std::istream& input);

  Node& node() { return node_; }
  bool deterministic() const { return deterministic_; }

 private:
  int64_t ReadNumber();
  std::string ReadText();
  // Keeps the bytes aligned, and followed by zeros: hosts read an attribute as any type they like.
  const void* Keep(const std::string& bytes);
  Operands ReadOperands();
  gert::Tensor ReadTensor();
  gert::ContinuousVector ReadList(int64_t depth);
  const void* ReadAttribute();

  std::istream& input_;
  std::deque<std::vector<uint64_t>> bytes_;
  std::deque<std::vector<gert::ContinuousVector>> lists_;
  Node node_;
  bool deterministic_ = false;
};

}  // namespace vnpu::op_host
