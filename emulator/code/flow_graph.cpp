#include "elision/emulator/code/flow_graph.h"

#include "elision/emulator/isa/decoding.h"

#include <llvm/ADT/STLExtras.h>

#include <set>
#include <utility>

namespace elision {

FlowGraph::FlowGraph(const CodeView& code, std::size_t widestSearch)
    : code_(code), widestSearch_(widestSearch) {
  exit_.exits = exit_.isLinked_ = deadEnd_.isLinked_ = true;
}

void FlowGraph::clear() {
  nodes_.clear();
  byAddress_ = CodeTable<Node*>();
  decoded_.clear();
}

FlowGraph::Node& FlowGraph::at(CodeAddress code, CodeAddress floor) {
  Node*& known = byAddress_[code];
  if (known != nullptr)
    return *known;
  Node& node = *(known = &nodes_.emplace_back());
  node.address = node.next = code;
  node.floor_ = floor;
  if (const std::size_t size = code_.plainSize(code); size != 0) {
    node.next = code + size;
    node.flow = Flow::Next;
  } else if (const Instruction* instruction = decode(node)) {
    node.next = instruction->next();
    node.destination = instruction->destination;
    node.flow = instruction->valid ? instruction->flow : Flow::Trap;
    node.conditional = instruction->conditional;
  }
  return node;
}

const Instruction* FlowGraph::decode(Node& node) {
  node.instruction_ = code_.recall(node.address, node.floor_);
  if (node.instruction_ == nullptr)
    if (std::optional<Instruction> instruction = code_.decode(node.address, node.floor_))
      node.instruction_ = &decoded_.emplace_front(std::move(*instruction));
  if (node.instruction_ != nullptr)
    node.effects = node.instruction_->effects.get();
  return node.instruction_;
}

const FlowGraph::Node* FlowGraph::find(CodeAddress code) const {
  return byAddress_.lookup(code);
}

const Instruction& FlowGraph::instructionOf(Node& node) {
  return node.instruction_ != nullptr ? *node.instruction_ : *decode(node);
}

std::vector<FlowGraph::Node*> FlowGraph::nodesOfFunction(CodeAddress code) {
  const AddressRange function = code_.functionAround(code);
  std::vector<Node*> nodes;
  for (CodeAddress next = code.movedTo(function.begin);
       function.contains(next) && at(next).hasCode(); next = nodes.back()->next)
    nodes.push_back(&at(next));
  return nodes;
}

FlowGraph::Node& FlowGraph::after(const Node& branch, CodeAddress code) {
  const bool jumps = code != branch.next;
  if (jumps && code_.knownAt(code).role >= KnownFunction::Role::Throw)
    return deadEnd_;
  const CodeView::Place place = code_.placeOf(code);
  // A function that jumps to its own entry loops.
  if (place == CodeView::Place::Inside ||
      (place == CodeView::Place::Entry && code_.functionAround(code).contains(branch.address)))
    return at(code, jumps ? code : branch.floor_);
  // Only a call that never returns is the last of its function, but for padding.
  return jumps || code_.isText(branch.address) ? exit_ : deadEnd_;
}

void FlowGraph::link(Node& node, CodeAddress code) {
  Node& successor = after(node, code);
  node.successors.push_back(&successor);
  if (!successor.hasCode() && node.beyond == CodeAddress::Null &&
      code_.placeOf(code) == CodeView::Place::Entry)
    node.beyond = code;
}

FlowGraph::Node& FlowGraph::linked(Node& node) {
  if (std::exchange(node.isLinked_, true) || !node.hasCode())
    return node;
  if (node.flow == Flow::Return) {
    node.exits = true;
  } else if (node.flow == Flow::Call) {
    node.exits = code_.calleeOf(*node.instruction_).role == KnownFunction::Role::Leave;
    if (node.destination && code_.placeOf(*node.destination) != CodeView::Place::Outside)
      node.beyond = *node.destination;
  } else if (node.flow == Flow::Jump && node.destination) {
    link(node, *node.destination);
  } else if (node.flow == Flow::Jump) {
    if (const Operand& table = node.effects->through;
        table.index != Register::None && table.size <= 2)
      linkInlineTable(node);
    else if (isComputed(node))
      linkCases(node);
    node.isSwitch = !node.successors.empty();
    node.exits = !node.isSwitch;
  }
  if (node.flow == Flow::Next || code_.fallsThrough(*node.instruction_))
    link(node, node.next);
  if (node.flow == Flow::Call)
    if (const CodeAddress pad = code_.landingPadOf(*node.instruction_); pad != CodeAddress::Null)
      link(node, pad);
  return node;
}

// Switches

/// What last writes `reg` before `jump` in its block. Null if nothing does, or if the stack pointer
/// moves in between: that is the epilogue of a tail call.
const Assignment* FlowGraph::lastWrite(const Node& jump, Register reg) {
  const Isa& isa = isaOf(code_.target());
  const auto writeIn = [&](Node& node, const Assignment* write) {
    for (const Assignment& each :
         (node.effects ? *node.effects : *instructionOf(node).effects).assignments)
      if (each.to.is(reg))
        write = &each;
      else if (each.to.is(isa.convention.stackPointer))
        write = nullptr;
    return write;
  };
  // Mostly that is the instruction before it, which saves decoding the function.
  const std::size_t shortest = isa.encodings[jump.address.isThumb() ? 1 : 0]->shortest;
  for (const std::uint64_t back : {4, 3, 2})
    if (back % shortest == 0 && at(jump.address - back).next == jump.address)
      if (const Assignment* write = writeIn(at(jump.address - back), nullptr))
        return write;
  const std::vector<Node*> nodes = nodesOfFunction(jump.address);
  const auto end = std::ranges::find(nodes, &jump);
  auto first = end;
  while (end != nodes.end() && first != nodes.begin() && first[-1]->flow == Flow::Next)
    --first;
  const Assignment* write = nullptr;
  for (; first != end; ++first)
    write = writeIn(**first, write);
  return write;
}

/// A tail call loads its destination. A switch works it out, or picks it from a table by an index.
bool FlowGraph::isComputed(const Node& jump) {
  const Operand& through = jump.effects->through;
  if (through.kind != Operand::Kind::Register)
    return through.kind == Operand::Kind::None || through.index != Register::None;
  const Assignment* write = lastWrite(jump, through.reg);
  if (write == nullptr || write->from.empty())
    return false;
  return write->from.size() > 1 ? write->from[1].kind != Operand::Kind::Constant
                                : write->from[0].index != Register::None;
}

/// Thumb's table follows its jump, counts in halfwords, and ends where the nearest case begins.
void FlowGraph::linkInlineTable(Node& jump) {
  const std::size_t size = jump.effects->through.size;
  const AddressRange function = code_.functionAround(jump.address);
  const Address table = jump.next;
  std::array<std::uint8_t, 2> entry{};
  std::set<std::uint64_t> distances;
  for (std::uint64_t offset = 0; (distances.empty() || offset < *distances.begin()) &&
                                 code_.memory().read(table + offset, std::span(entry).first(size));
       offset += size) {
    const std::uint64_t distance = std::uint64_t{2} * (entry[0] | entry[1] << 8);
    if (distance <= offset || !function.contains(table + distance))
      break;
    distances.insert(distance);
  }
  for (const std::uint64_t distance : distances)
    jump.successors.push_back(&at(jump.next + distance, jump.next + distance));
}

/// Any other table lies elsewhere, and a listing lacks it. So the cases are the blocks of the
/// function that no branch from elsewhere leads to. Those above the jump belong to an earlier
/// switch, if there is one.
void FlowGraph::linkCases(Node& jump) {
  const std::vector<Node*> nodes = nodesOfFunction(jump.address);
  std::set<CodeAddress> destinations;
  std::vector<Node*> blocks;
  bool isEntered = true;
  bool isFirstSwitch = true;
  for (Node* node : nodes) {
    if (!isEntered && node->flow != Flow::Trap)
      blocks.push_back(node);
    if (node->destination)
      destinations.insert(*node->destination);
    else if (node->flow == Flow::Jump && node->address < jump.address && isFirstSwitch)
      isFirstSwitch = !isComputed(*node);
    isEntered = node->flow == Flow::Next || code_.fallsThrough(*node->instruction_);
  }
  // The first case follows the jump.
  if (!nodes.empty() && jump.next <= nodes.back()->address &&
      jump.effects->through.kind != Operand::Kind::Memory)
    jump.successors.push_back(&at(jump.next));
  for (Node* block : blocks)
    if ((block->address > jump.address || isFirstSwitch) &&
        !destinations.contains(block->address) && !llvm::is_contained(jump.successors, block))
      jump.successors.push_back(block);
}

// Searches

FlowGraph::Node* FlowGraph::search(Node& start, llvm::function_ref<Next(Node&)> visit) {
  const auto reach = [&](Node& node, Node* parent) {
    if (std::exchange(node.search_, searches_) == searches_)
      return;
    node.parent = parent;
    node.distance = parent != nullptr ? parent->distance + 1 : 0;
    queue_.push_back(&node);
  };
  ++searches_;
  queue_.clear();
  reach(start, nullptr);
  for (std::size_t index = 0; index < std::min(queue_.size(), widestSearch_); ++index) {
    Node& node = linked(*queue_[index]);
    const Next next = visit(node);
    if (next == Next::Stop)
      return &node;
    // Of two ways of one length, the one that does not jump is found. Its edge is the last.
    if (next == Next::Successors || next == Next::Both)
      for (Node* successor : llvm::reverse(node.successors))
        reach(*successor, &node);
    if ((next == Next::Beyond || next == Next::Both) && node.beyond != CodeAddress::Null)
      reach(at(node.beyond, node.beyond), &node);
  }
  return nullptr;
}

std::vector<FlowGraph::Node*> FlowGraph::wayTo(Node& end) {
  std::vector<Node*> way;
  for (Node* node = &end; node != nullptr; node = node->parent)
    way.push_back(node);
  std::ranges::reverse(way);
  return way;
}

bool FlowGraph::leadsTo(Node& start, const Node& end) {
  return search(start, [&](Node& node) { return &node == &end ? Next::Stop : Next::Successors; }) !=
         nullptr;
}

std::uint32_t FlowGraph::distanceToExit(Node& start) {
  if (!start.toExit_)
    start.toExit_ = distanceToExit(start, nullptr);
  return *start.toExit_;
}

std::uint32_t FlowGraph::distanceToExit(Node& start, const Node* avoided) {
  const Node* exit = search(start, [&](Node& node) {
    return &node == avoided ? Next::Skip : node.exits ? Next::Stop : Next::Successors;
  });
  return exit != nullptr ? exit->distance : never;
}

/// The last on the shortest way from `node` round to itself, or null.
FlowGraph::Node* FlowGraph::closingNode(Node& node, const Node* avoided) {
  return search(node, [&](Node& each) {
    return &each == avoided                             ? Next::Skip
           : llvm::is_contained(each.successors, &node) ? Next::Stop
                                                        : Next::Successors;
  });
}

std::optional<FlowGraph::Loop> FlowGraph::loopAround(Node& node, const Node* avoided) {
  Node* const last = closingNode(node, avoided);
  if (last == nullptr)
    return std::nullopt;
  // No edge but a branch backwards can lead to the lowest address on the way.
  const std::vector<Node*> way = wayTo(*last);
  const auto header = std::ranges::min_element(way, {}, &Node::address);
  Loop loop{*header, {header == way.begin() ? last : header[-1]}};
  search(*loop.header, [&](Node& each) {
    if (&each == avoided || each.address < loop.header->address)
      return Next::Skip;
    if (&each != loop.latches.front() && llvm::is_contained(each.successors, loop.header))
      loop.latches.push_back(&each);
    return Next::Successors;
  });
  return loop;
}

} // namespace elision
