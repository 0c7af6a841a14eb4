#include "elision/tools/page/listings.h"

#include "elision/tools/report/explanation.h"

namespace elision {

Spot Listings::instructionAt(Address code) {
  constexpr std::size_t longestListing = 160;
  if (const std::optional<Spot> spot = find(code))
    return *spot;
  const Program& program = *run_.program;
  const Location at = program.locate(code);
  std::vector<Instruction> around = program.functionAround(code, longestListing);
  if (std::ranges::find(around, code, &Instruction::address) == around.end())
    add(Listing::Kind::Glue, "code added to make the listing run",
        {program.decode(code).value_or(Instruction{.address = code, .valid = false})});
  else if (at.isStub)
    add(Listing::Kind::Glue, "the stub for " + at.function, std::move(around));
  else
    add(Listing::Kind::Function, at.function.empty() ? at.file : at.function, std::move(around));
  return instructions_.at(code);
}

Spot Listings::outsideAt(Address function) {
  const auto [entry, isNew] = outside_.try_emplace(function, Spot{listings_.size()});
  if (isNew)
    add(Listing::Kind::Outside, std::string(run_.program->nameAt(function)), {});
  return entry->second;
}

std::optional<Spot> Listings::find(Address code) const {
  const auto found = instructions_.find(code);
  return found == instructions_.end() ? std::nullopt : std::optional(found->second);
}

void Listings::add(Listing::Kind kind, std::string name, std::vector<Instruction> instructions) {
  Listing listing{kind, std::move(name), {}};
  for (Instruction& instruction : instructions) {
    instructions_.try_emplace(instruction.address, Spot{listings_.size(), listing.lines.size()});
    Location at = run_.program->locate(instruction.address);
    // A line that stands for two instructions is quoted once.
    const bool repeats = !listing.lines.empty() && listing.lines.back().location.line == at.line;
    std::string text =
        repeats ? run_.program->spell(instruction) : quoteInstruction(run_, instruction.address);
    listing.lines.push_back({std::move(instruction), std::move(at), std::move(text)});
  }
  listings_.push_back(std::move(listing));
}

} // namespace elision
