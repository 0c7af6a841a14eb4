#include "elision/emulator/code/call_path.h"

namespace elision {
namespace {

constexpr std::size_t maxPathSearch = 256;
constexpr std::size_t maxHelperSteps = 12;

/// The steps of a function that runs from `entry` to `to` with no condition or call, if it does.
std::vector<PathStep> helperSteps(const GuestMemory& memory, const Disassembler& disassembler,
                                  Address entry, Address to) {
  std::vector<PathStep> steps;
  for (Address at = entry, floor = entry; steps.size() < maxHelperSteps;) {
    const auto instruction = disassembler.decode(memory, at, floor);
    if (!instruction)
      break;
    steps.push_back({*instruction, true});
    if (at == to)
      return steps;
    const bool jumpsOn =
        instruction->flow == Flow::Jump && !instruction->conditional && instruction->destination;
    if (!jumpsOn && instruction->flow != Flow::Next)
      break;
    at = jumpsOn ? *instruction->destination : instruction->next();
    floor = jumpsOn ? at : floor;
  }
  return {};
}

} // namespace

std::vector<PathStep> findPath(const GuestMemory& memory, const Disassembler& disassembler,
                               Address from, Address to) {
  struct Visit {
    Instruction instruction;
    std::size_t parent;
    /// Where control last arrived by a jump or a return.
    Address floor;
  };
  std::vector<Visit> visits;
  const auto visit = [&](Address address, std::size_t parent) {
    if (std::ranges::any_of(visits,
                            [&](const Visit& v) { return v.instruction.address == address; }))
      return;
    const bool follows = !visits.empty() && visits[parent].instruction.next() == address;
    const Address floor = follows ? visits[parent].floor : address;
    if (auto instruction = disassembler.decode(memory, address, floor))
      visits.push_back({std::move(*instruction), parent, floor});
  };
  visit(from, 0);
  for (std::size_t index = 0; index < std::min(visits.size(), maxPathSearch); ++index) {
    const Instruction here = visits[index].instruction;
    std::vector<PathStep> path;
    if (here.address != to && here.flow == Flow::Call && here.destination)
      path = helperSteps(memory, disassembler, *here.destination, to);
    if (here.address == to || !path.empty()) {
      for (std::size_t step = index;; step = visits[step].parent) {
        path.insert(path.begin(), {visits[step].instruction});
        if (step == 0)
          return path;
      }
    }
    const bool leaves =
        here.flow == Flow::Jump || here.flow == Flow::Return || here.flow == Flow::Trap;
    if (here.valid && (!leaves || here.conditional))
      visit(here.next(), index);
    if (here.flow == Flow::Jump && here.destination)
      visit(*here.destination, index);
  }
  if (visits.empty())
    return {};
  return {{visits.front().instruction}};
}

} // namespace elision
