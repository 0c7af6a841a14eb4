#include "elision/emulator/sweep/site.h"

#include "elision/emulator/input_error.h"
#include "elision/emulator/process/entry.h"

#include <fmt/format.h>

namespace elision {
namespace {

struct FoundSite {
  std::size_t unit;
  Address address;
  Accept accept;
  scan::Approach approach;
};

std::optional<FoundSite> findSite(const scan::SliceReport& slice, std::size_t unit,
                                  Address address) {
  for (const scan::Site& site : slice.sites)
    if (site.address == address)
      return FoundSite{unit, site.address, site.accept, site.deciding()};
  for (const scan::Site& site : slice.sites)
    for (const scan::Approach& approach : site.approaches)
      if (approach.returnAddress == address && address != Address::Null)
        return FoundSite{unit, site.address, site.accept, approach};
  return std::nullopt;
}

FoundSite findSite(const Program& program, Address address, RuntimeChoice runtime) {
  const std::vector<Unit>& units = program.units();
  std::vector<FoundSite> found;
  std::optional<Address> nearest;
  for (std::size_t index = 0; index < units.size(); ++index) {
    const scan::ScanReport report = scanUnit(units[index], runtime);
    for (const scan::SliceReport& slice : report.slices) {
      if (const std::optional<FoundSite> site = findSite(slice, index, address))
        found.push_back(*site);
      for (const scan::Site& site : slice.sites)
        if (!nearest || std::abs(site.address - address) < std::abs(*nearest - address))
          nearest = site.address;
    }
    if (!found.empty() && !units[index].fromArchive)
      break;
  }
  if (found.empty())
    throw InputError(units.front().path,
                     fmt::format("no accept is called at {:#x}; {}", bits(address),
                                 nearest ? fmt::format("the nearest is at {:#x}", bits(*nearest))
                                         : "the code has none"));
  if (found.size() > 1)
    throw InputError(fmt::format("{} members have a site at {:#x}; give the one that you mean as "
                                 "the file, such as '{}'",
                                 found.size(), bits(address), units[found.front().unit].path));
  return found.front();
}

/// Instructions of several lengths can be told apart only from the start of their function. Data in
/// the code may put that out of step, and then the call is sought backwards.
CodeAddress callBefore(const Program& program, CodeAddress function, CodeAddress returnAddress) {
  constexpr std::uint64_t longestCall = 8;
  std::optional<Instruction> instruction = program.decode(function);
  while (instruction && instruction->next() < returnAddress)
    instruction = program.decode(instruction->next());
  for (std::uint64_t back = 2; back <= longestCall + 1; ++back) {
    if (instruction && instruction->flow == Flow::Call && instruction->next() == returnAddress)
      return instruction->address;
    instruction = program.decode(returnAddress - back);
  }
  return CodeAddress::Null;
}

} // namespace

scan::ScanReport scanUnit(const Unit& unit, RuntimeChoice runtime) {
  scan::ScanOptions options;
  options.runtime = runtime;
  options.threads = 1;
  return scan::scanBytes(unit.path, unit.object, options);
}

ReplayedSite findReplayedSite(const Program& program, Address address, RuntimeChoice runtime) {
  const FoundSite site = findSite(program, address, runtime);

  const auto loaded = [&](Address inFile) {
    return site.approach.entry.movedTo(loadedAddress(program, site.unit, inFile));
  };
  const CodeAddress acceptSite = loaded(site.address);
  const std::string accept(name(site.accept));
  if (site.approach.returnAddress == Address::Null)
    return {acceptSite, acceptSite, accept};
  const CodeAddress call =
      callBefore(program, loaded(site.approach.entry), loaded(site.approach.returnAddress));
  if (call == CodeAddress::Null)
    throw InputError(program.units()[site.unit].path,
                     fmt::format("the call that returns to {:#x} cannot be decoded",
                                 bits(site.approach.returnAddress)));
  return {.call = call,
          .acceptSite = acceptSite,
          .accept = accept,
          .replacesCallee = true,
          .isHazard = site.approach.verdict == scan::Verdict::Hazard};
}

} // namespace elision
