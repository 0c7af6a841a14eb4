// The control-flow graph, with one node for each instruction. It is decoded and linked only as far
// as somebody looks, so it costs nothing for a function that nobody asks about.
//
// `linked` is the only rule for successors. A new kind of edge belongs there, and every search
// then follows it.
#pragma once

#include "elision/emulator/code/code_table.h"
#include "elision/emulator/code/code_view.h"
#include "elision/emulator/isa/effects.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <deque>
#include <forward_list>

namespace elision {

class FlowGraph {
public:
  static constexpr std::uint32_t never = ~std::uint32_t{0};

  /// One instruction.
  struct Node {
    CodeAddress address{};
    CodeAddress next{};
    std::optional<CodeAddress> destination;
    /// Bytes that are no instruction count as a trap.
    Flow flow = Flow::Trap;
    bool conditional = false;
    /// Null where there is no code, or where the view gave only a size. See `instructionOf`.
    const Effects* effects = nullptr;
    /// For the graph's owner, who may want some instructions more than others.
    std::uint32_t worth = 0;

    // These are known once it is `linked`.

    /// Where its function goes on. A node that has no code stands for all that lies outside.
    llvm::SmallVector<Node*, 2> successors;
    /// The code of another function that it calls, jumps to or runs into, or Null.
    CodeAddress beyond{};
    /// The function may end here, other than by a trap or a throw.
    bool exits = false;
    /// It jumps through a table, and `successors` are the cases.
    bool isSwitch = false;

    /// How the latest search came here, and in how many instructions.
    Node* parent = nullptr;
    std::uint32_t distance = 0;

    bool hasCode() const { return next != address; }

  private:
    friend FlowGraph;
    bool isLinked_ = false;
    std::uint32_t search_ = 0;
    std::optional<std::uint32_t> toExit_;
    /// Where control last arrived by a jump, if that is known.
    CodeAddress floor_{};
    const Instruction* instruction_ = nullptr;
  };

  /// Compilers also branch backwards from cold code, which makes no loop. So a loop is the shortest
  /// way round, and its header is where the branch on that way leads that goes furthest back.
  struct Loop {
    Node* header;
    /// The branches back to the header, beginning with the one on that way.
    std::vector<Node*> latches;
  };

  /// Where a search goes on from a node.
  enum class Next : std::uint8_t { Successors, Beyond, Both, Skip, Stop };

  /// The view must outlive it. No search looks at more than `widestSearch` instructions.
  explicit FlowGraph(const CodeView& code, std::size_t widestSearch = 100'000);
  FlowGraph(const FlowGraph&) = delete;

  /// Forgets every node.
  void clear();
  /// What lies before `floor` may be data.
  Node& at(CodeAddress code, CodeAddress floor = CodeAddress::Null);
  /// Null if nobody has looked there yet.
  const Node* find(CodeAddress code) const;
  /// For a node that has code.
  const Instruction& instructionOf(Node& node);
  /// With its successors.
  Node& linked(Node& node);
  /// Where control is after `branch` has gone to `code`, which may be outside the function.
  Node& after(const Node& branch, CodeAddress code);
  /// Of the function around `code`, in order of address.
  std::vector<Node*> nodesOfFunction(CodeAddress code);

  /// Breadth first. Returns the node at which `visit` stopped it, or null.
  Node* search(Node& start, llvm::function_ref<Next(Node&)> visit);
  /// The shortest way from the start of the latest search to a node that it visited, with both.
  static std::vector<Node*> wayTo(Node& end);
  /// This and the rest stay within the function.
  bool leadsTo(Node& start, const Node& end);
  /// In instructions, or `never`.
  std::uint32_t distanceToExit(Node& start);
  /// The same, on ways that do not pass `avoided`.
  std::uint32_t distanceToExit(Node& start, const Node* avoided);
  bool isInLoop(Node& node) { return closingNode(node, nullptr) != nullptr; }
  /// The innermost of the loops that do not also run `avoided`.
  std::optional<Loop> loopAround(Node& node, const Node* avoided = nullptr);

private:
  const Instruction* decode(Node& node);
  void link(Node& node, CodeAddress code);
  Node* closingNode(Node& node, const Node* avoided);
  const Assignment* lastWrite(const Node& jump, Register reg);
  bool isComputed(const Node& jump);
  void linkInlineTable(Node& jump);
  void linkCases(Node& jump);

  const CodeView& code_;
  std::size_t widestSearch_;
  std::deque<Node> nodes_;
  CodeTable<Node*> byAddress_;
  /// The instructions that the view does not keep.
  std::forward_list<Instruction> decoded_;
  /// Stand for all that lies outside a function: its caller, and where nothing returns from.
  Node exit_;
  Node deadEnd_;
  std::uint32_t searches_ = 0;
  std::vector<Node*> queue_;
};

} // namespace elision
