#pragma once

#include <vector>

namespace vnpu::check {

// Decides which waits can still end. A node can if all, or any, of the nodes that it needs can.
// Nodes that only need each other cannot, which is what makes a cycle a deadlock.
class WaitGraph {
 public:
  using Node = int;

  // The node that always can.
  static constexpr Node kFree = 0;
  // The node that never can.
  static constexpr Node kNever = 1;

  WaitGraph() { Clear(); }

  // Keeps its memory, since a graph is built after every burst of work.
  void Clear();
  Node AddAllOf() { return Add(true); }
  Node AddAnyOf() { return Add(false); }
  void Need(Node node, Node needed);

  // Call once, after all edges are in.
  void Solve();
  bool CanProceed(Node node) const { return nodes_[node].missing <= 0; }

 private:
  struct NodeState {
    bool needs_all;
    int missing;
    int first_dependent = -1;
  };
  struct Edge {
    Node dependent;
    int next;
  };

  Node Add(bool needs_all);

  std::vector<NodeState> nodes_;
  std::vector<Edge> edges_;
  std::vector<Node> proceeding_;
};

}  // namespace vnpu::check
