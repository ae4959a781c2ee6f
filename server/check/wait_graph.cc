#include "server/check/wait_graph.h"

namespace vnpu::check {

void WaitGraph::Clear() {
  nodes_.clear();
  edges_.clear();
  AddAllOf();  // kFree
  AddAnyOf();  // kNever
}

WaitGraph::Node WaitGraph::Add(bool needs_all) {
  nodes_.push_back({needs_all, needs_all ? 0 : 1});
  return static_cast<Node>(nodes_.size() - 1);
}

void WaitGraph::Need(Node node, Node needed) {
  if (nodes_[node].needs_all) ++nodes_[node].missing;
  edges_.push_back({node, nodes_[needed].first_dependent});
  nodes_[needed].first_dependent = static_cast<int>(edges_.size() - 1);
}

void WaitGraph::Solve() {
  for (Node node = 0; node < static_cast<Node>(nodes_.size()); ++node) {
    if (CanProceed(node)) proceeding_.push_back(node);
  }
  while (!proceeding_.empty()) {
    const Node node = proceeding_.back();
    proceeding_.pop_back();
    for (int edge = nodes_[node].first_dependent; edge >= 0; edge = edges_[edge].next) {
      const Node dependent = edges_[edge].dependent;
      if (--nodes_[dependent].missing == 0) proceeding_.push_back(dependent);
    }
  }
}

}  // namespace vnpu::check
