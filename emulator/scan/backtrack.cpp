#include "elision/emulator/scan/backtrack.h"

#include "elision/emulator/isa/effects.h"

#include <algorithm>
#include <set>
#include <utility>

namespace elision::scan {
namespace {

constexpr std::size_t maxTrailSteps = 64;
constexpr std::size_t maxStepsForAllTrails = 1024;
constexpr std::size_t maxStepsPastCall = 24;

bool doesNothing(const Instruction& instruction) {
  return instruction.flow == Flow::Next && instruction.effects->assignments.empty();
}

} // namespace

std::span<const Reference> Backtracker::jumpsInto(Jumps& jumps, CodeAddress first,
                                                  CodeAddress last) const {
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

std::optional<CodeAddress> Backtracker::usualReturnAddress(CodeAddress address) {
  const Bytes before = code_.codeBefore(address);
  KnownFunction callee;
  const auto leadsSomewhere = [&](const Reference& call) {
    callee = call.isBranch() ? code_.knownAt(call.to) : code_.knownThrough(call.to);
    return call.isBranch() ? image_.holdsCode(call.to) : image_.importThrough(call.to) != nullptr;
  };
  for (const Bytes gap : image_.patterns().usualGaps) {
    const CodeAddress returnAddress = address - gap.size();
    if (before.ends_with(gap) &&
        image_.patterns().endsWithCall(before.substr(0, before.size() - gap.size()), returnAddress,
                                       leadsSomewhere) &&
        !callee.neverReturns() && !callee.neverOffers() &&
        std::ranges::count(jumpsInto(unconditionalJumps_, returnAddress, address),
                           Reference::Kind::Jump, &Reference::kind) == 0)
      return returnAddress;
  }
  return std::nullopt;
}

/// One of any 15 bytes begins an x86 instruction, and decodings that begin at each of them soon
/// fall into step. From where they all have, the boundaries are certain.
std::optional<CodeAddress> Backtracker::certainBoundary(CodeAddress from, CodeAddress limit) const {
  constexpr std::size_t longestInstruction = 15;
  std::set<CodeAddress> streams;
  for (std::size_t offset = 0; offset < longestInstruction; ++offset)
    streams.insert(from + offset);
  while (streams.size() > 1 && *streams.begin() < limit) {
    const CodeAddress start = streams.extract(streams.begin()).value();
    if (const std::size_t size = code_.plainSize(start); size != 0)
      streams.insert(start + size);
    else if (const auto instruction = code_.decode(start); instruction && instruction->valid)
      streams.insert(instruction->next());
  }
  return *streams.begin() < limit ? std::optional(*streams.begin()) : std::nullopt;
}

/// Notes where each instruction begins, from one that begins at `from` until `to` is reached.
void Backtracker::measureBetween(CodeAddress from, CodeAddress to) {
  while (from < to) {
    std::size_t size = code_.plainSize(from);
    if (const auto instruction = size == 0 ? code_.decode(from) : std::nullopt)
      size = instruction->bytes.size();
    if (size == 0)
      return;
    recent_.insert_or_assign(from + size, from);
    from = from + size;
  }
}

std::optional<Instruction> Backtracker::previous(CodeAddress address) {
  const Bytes before = code_.codeBefore(address);
  const std::size_t available = before.size();
  if (available == 0)
    return std::nullopt;
  if (const auto lastSize = image_.patterns().lastSize) {
    const std::size_t size = lastSize(before, address);
    auto instruction = size <= available ? code_.decode(address - size) : std::nullopt;
    return instruction && instruction->next() == address ? instruction : std::nullopt;
  }
  constexpr std::size_t maxRecent = 512;
  if (recent_.size() > maxRecent)
    recent_.clear();
  // Carrying on from the last instruction measured is cheapest, if that is near.
  constexpr std::size_t near = 96;
  const auto after = recent_.upper_bound(address);
  const CodeAddress known = after == recent_.begin() ? CodeAddress::Null : std::prev(after)->first;
  std::optional<CodeAddress> boundary;
  if (known != CodeAddress::Null && std::cmp_less_equal(address - known, std::min(near, available)))
    boundary = known;
  for (const std::size_t distance : {48, 192, 1024})
    if (!boundary)
      boundary = available <= distance * 2 ? address - available
                                           : certainBoundary(address - distance, address);
  measureBetween(boundary.value_or(address), address);
  const auto found = recent_.find(address);
  return found == recent_.end() ? std::nullopt : code_.decode(found->second);
}

std::optional<Instruction> Backtracker::confirm(CodeAddress address) {
  const bool certain = image_.patterns().lastSize != nullptr || code_.codeBefore(address).empty();
  return certain || previous(address) ? code_.decode(address) : std::nullopt;
}

/// A conditional jump counts only where nothing else leads on. Beside another way in, it is the
/// way round the call, as for a nil receiver, and brings no result.
std::vector<Instruction> Backtracker::predecessors(CodeAddress address) {
  constexpr std::size_t maxJumpsToOnePlace = 256;
  std::vector<Instruction> found;
  if (auto before = previous(address); before && code_.fallsThrough(*before))
    found.push_back(std::move(*before));
  const bool onlyPadding = found.empty() || (doesNothing(found.front()) && [&] {
                             const auto earlier = previous(found.front().address);
                             return earlier && !code_.fallsThrough(*earlier);
                           }());
  const auto jumps = jumpsInto(allJumps_, address, address);
  for (const Reference& jump : jumps.first(std::min(jumps.size(), maxJumpsToOnePlace)))
    if (jump.kind == Reference::Kind::Jump || onlyPadding)
      if (auto instruction = confirm(jump.at))
        found.push_back(std::move(*instruction));
  return found;
}

bool Backtracker::hasJumpBackOver(CodeAddress address) {
  const Function* function = code_.functionAt(address);
  const std::size_t count = jumpsInto(allJumps_, function->entry(), address).size();
  if (std::exchange(reachOf_, function) != function) {
    reach_.clear();
    for (const Reference& jump : allJumps_.list)
      reach_.push_back(std::max(jump.at, reach_.empty() ? jump.at : reach_.back()));
  }
  return count > 0 && reach_[count - 1] >= address;
}

/// `steps` holds the way so far, last instruction first.
void Backtracker::walk(CodeAddress address, std::vector<Instruction>& steps,
                       std::vector<Trail>& trails, std::size_t& stepsLeft) {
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

std::vector<Trail> Backtracker::trailsTo(CodeAddress address) {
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
