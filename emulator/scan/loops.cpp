#include "elision/emulator/scan/loops.h"

#include <utility>

namespace elision::scan {

LoopFinder::Step& LoopFinder::stepAt(Address address) {
  const auto [entry, isNew] = steps_.try_emplace(address);
  if (!isNew)
    return entry->second;
  if (const std::size_t size = backtracker_.plainSize(address); size != 0)
    entry->second.successors = {address + size, std::nullopt};
  else if (const auto instruction = backtracker_.decode(address))
    entry->second.successors = {
        backtracker_.fallsThrough(*instruction) ? std::optional(instruction->next()) : std::nullopt,
        instruction->flow == Flow::Jump ? instruction->destination : std::nullopt};
  return entry->second;
}

bool LoopFinder::isInLoop(Address address) {
  constexpr int mostSteps = 4096;
  const Function* function = code_.functionAt(address);
  if (function == nullptr || !backtracker_.hasJumpBackOver(address))
    return false;
  if (std::exchange(function_, function) != function)
    steps_.clear();
  ++search_;
  std::vector<Address> open{address};
  for (int count = 0; count < mostSteps && !open.empty(); ++count) {
    Step& step = stepAt(open.back());
    open.pop_back();
    if (std::exchange(step.lastSearch, search_) == search_)
      continue;
    for (const std::optional<Address> next : step.successors) {
      if (next == address)
        return true;
      if (next && function->range.contains(*next))
        open.push_back(*next);
    }
  }
  return false;
}

} // namespace elision::scan
