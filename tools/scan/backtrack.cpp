#include "elision/tools/scan/backtrack.h"

#include <algorithm>

namespace elision::scan {
namespace {

constexpr std::size_t maxTrailSteps = 64;
constexpr std::size_t maxStepsForAllTrails = 1024;
constexpr std::size_t maxStepsPastCall = 24;

} // namespace

std::span<const Reference> Backtracker::jumpsInto(Jumps& jumps, Address first, Address last) const {
  if (jumps.function == nullptr || !jumps.function->range.contains(last)) {
    jumps.function = code_.functionAt(last);
    jumps.list.clear();
    if (jumps.function != nullptr)
      code_.findReferences(*jumps.function, jumps.wanted, [&](const Reference& reference) {
        if (reference.isBranch() && reference.kind != Reference::Kind::Call &&
            jumps.function->range.contains(reference.to))
          jumps.list.push_back(reference);
      });
    std::ranges::sort(jumps.list, {},
                      [](const Reference& jump) { return std::pair(jump.to, jump.at); });
  }
  return {std::ranges::lower_bound(jumps.list, first, {}, &Reference::to),
          std::ranges::upper_bound(jumps.list, last, {}, &Reference::to)};
}

std::optional<Address> Backtracker::usualReturnAddress(Address address) {
  const Bytes before = code_.codeBefore(address);
  for (const Bytes gap : image_.isa().usualGaps) {
    const Address returnAddress = address - gap.size();
    if (before.ends_with(gap) &&
        image_.isa().endsWithCall(image_, before.substr(0, before.size() - gap.size()),
                                  returnAddress) &&
        std::ranges::count(jumpsInto(unconditionalJumps_, returnAddress, address),
                           Reference::Kind::Jump, &Reference::kind) == 0)
      return returnAddress;
  }
  return std::nullopt;
}

/// Decodes the `distance` bytes before `address`, and keeps the instructions if they end there.
bool Backtracker::decodeUpTo(Address address, std::size_t distance, std::size_t untrusted) {
  constexpr std::size_t maxRecent = 512;
  std::vector<Instruction> decoded;
  Address at = address - distance;
  while (at < address) {
    auto instruction = disassembler_.decode(image_, at);
    if (!instruction)
      return false;
    at = instruction->next();
    if (instruction->address >= address - distance + untrusted)
      decoded.push_back(std::move(*instruction));
  }
  if (at != address)
    return false;
  if (recent_.size() > maxRecent)
    recent_.clear();
  for (Instruction& instruction : decoded)
    recent_.insert_or_assign(instruction.next(), std::move(instruction));
  return true;
}

std::optional<Instruction> Backtracker::previous(Address address) {
  const std::size_t available = code_.codeBefore(address).size();
  if (available == 0)
    return std::nullopt;
  if (const auto sizeBefore = image_.isa().sizeBefore) {
    const std::size_t size = sizeBefore(image_, address);
    auto instruction =
        size <= available ? disassembler_.decode(image_, address - size) : std::nullopt;
    return instruction && instruction->next() == address ? instruction : std::nullopt;
  }
  // x86 decoding falls into step within a few instructions, wherever it begins.
  constexpr std::size_t bytesToFallIntoStep = 32;
  for (const std::size_t distance : {56, 512})
    if (recent_.contains(address) || decodeUpTo(address, std::min(distance, available),
                                                distance < available ? bytesToFallIntoStep : 0))
      return recent_.at(address);
  return std::nullopt;
}

std::optional<Instruction> Backtracker::confirm(Address address) {
  const bool certain = image_.isa().sizeBefore != nullptr || code_.codeBefore(address).empty();
  return certain || previous(address) ? disassembler_.decode(image_, address) : std::nullopt;
}

const Import* Backtracker::importCalledBy(const Instruction& instruction) const {
  if (instruction.destination)
    return image_.importAt(*instruction.destination);
  return instruction.pointer ? image_.importThrough(*instruction.pointer) : nullptr;
}

bool Backtracker::fallsThrough(const Instruction& instruction) const {
  if (instruction.flow == Flow::Call) {
    const Import* callee = importCalledBy(instruction);
    return callee == nullptr || !callee->neverReturns();
  }
  return instruction.valid && (instruction.conditional || instruction.flow == Flow::Next ||
                               instruction.flow == Flow::SystemCall);
}

/// A conditional jump counts only where nothing else leads on. Beside another way in, it is the
/// way round the call, as for a nil receiver, and brings no result.
std::vector<Instruction> Backtracker::predecessors(Address address) {
  constexpr std::size_t maxJumpsToOnePlace = 256;
  std::vector<Instruction> found;
  if (auto before = previous(address); before && fallsThrough(*before))
    found.push_back(std::move(*before));
  const bool onlyPadding = found.empty() || (found.front().text.starts_with("nop") && [&] {
                             const auto earlier = previous(found.front().address);
                             return earlier && !fallsThrough(*earlier);
                           }());
  const auto jumps = jumpsInto(allJumps_, address, address);
  for (const Reference& jump : jumps.first(std::min(jumps.size(), maxJumpsToOnePlace)))
    if (jump.kind == Reference::Kind::Jump || onlyPadding)
      if (auto instruction = confirm(jump.at))
        found.push_back(std::move(*instruction));
  return found;
}

/// `steps` holds the way so far, last instruction first.
void Backtracker::walk(Address address, std::vector<Instruction>& steps, std::vector<Trail>& trails,
                       std::size_t& stepsLeft) {
  std::vector<Instruction> before = predecessors(address);
  stepsLeft -= std::min(stepsLeft, before.size());
  const Function* function = code_.functionAt(address);
  if (before.empty() || (function != nullptr && function->entry() == address))
    trails.push_back({{steps.rbegin(), steps.rend()}, address});
  for (Instruction& instruction : before) {
    if (std::ranges::count(steps, instruction.address, &Instruction::address) > 0)
      continue;
    steps.push_back(std::move(instruction));
    if (steps.back().flow == Flow::Call)
      trails.push_back({{steps.rbegin(), steps.rend()}});
    else if (steps.size() < maxTrailSteps && stepsLeft > 0)
      walk(steps.back().address, steps, trails, stepsLeft);
    steps.pop_back();
  }
}

std::vector<Trail> Backtracker::trailsTo(Address address) {
  std::vector<Instruction> steps;
  std::vector<Trail> trails;
  std::size_t stepsLeft = maxStepsForAllTrails;
  walk(address, steps, trails, stepsLeft);
  return trails;
}

void Backtracker::extend(Trail& trail) {
  for (std::size_t count = 0; count < maxStepsPastCall; ++count) {
    std::vector<Instruction> before = predecessors(trail.steps.front().address);
    if (before.empty())
      break;
    trail.steps.insert(trail.steps.begin(), std::move(before.front()));
  }
}

} // namespace elision::scan
