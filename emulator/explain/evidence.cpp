#include "elision/emulator/explain/evidence.h"

#include "elision/emulator/code/call_path.h"
#include "elision/emulator/explain/diagnosis.h"
#include "elision/emulator/explain/phrases.h"
#include "elision/emulator/machine/program_code.h"

#include <fmt/format.h>

namespace elision {
namespace {

std::optional<CodeRead> codeReadBy(const Program& program, const CallerCheck& check) {
  if (check.result == CheckResult::NoCheck || check.result == CheckResult::Unreadable)
    return std::nullopt;
  const Marker& marker = markerFor(program.target(), program.codeAt(check.returnAddress));
  CodeRead read{{spellBytes(std::span(check.bytes).first(marker.size)),
                 spellBytes(std::span(marker.bytes).first(marker.size))},
                marker.assembly,
                check.passed()};
  if (check.stub != Address::Null)
    read.stub = CodeRead::Stub{program.shownAddress(check.stub),
                               {spellBytes(check.stubBytes), spellBytes(stubOpcode)}};
  if (check.pointer != Address::Null)
    read.pointer =
        CodeRead::Pointer{program.shownAddress(check.pointer), program.shownAddress(check.pointee),
                          std::string(program.nameAt(program.codeAt(check.pointee)))};
  return read;
}

/// The record also names an accept that came for the object after it had left the slot, or for a
/// value that never entered it. Such an accept had no return address to compare its own with.
bool waitedForItsAccept(const Handshake& handshake) {
  if (!handshake.accept)
    return false;
  if (handshake.outcome == Outcome::Skipped)
    return handshake.reason == Reason::NotCounted && handshake.settledSite == handshake.acceptSite;
  return handshake.reason != Reason::Displaced && handshake.reason != Reason::PoolPushed &&
         handshake.reason != Reason::Blocked && handshake.reason != Reason::OwnRuntime;
}

} // namespace

std::string CodeRead::Pointer::describePointee() const {
  return pointeeName.empty() ? fmt::format("{:#x}", bits(pointee)) : pointeeName;
}

Evidence evidenceOf(const Run& run, const Handshake& handshake) {
  Evidence evidence;
  if (isOfferedInside(handshake) ||
      (isOfferedToLibrary(handshake) && handshake.outcome == Outcome::Pooled))
    return evidence;
  if (handshake.check)
    evidence.check = codeReadBy(*run.program, *handshake.check);
  if (run.platform.design() == Design::ReturnAddress && waitedForItsAccept(handshake))
    evidence.distance = ReturnDistance{handshake.acceptReturn - handshake.offerReturn,
                                       wantedDistance(*handshake.accept)};
  return evidence;
}

std::vector<Instruction> siteInstructions(const Run& run, const Handshake& handshake) {
  if (isOfferedInside(handshake))
    return {};
  const Program& program = *run.program;
  std::vector<Instruction> site;
  if (const std::optional<Instruction> call = program.before(handshake.offerReturn))
    site.push_back(*call);
  if (!program.locate(handshake.offerReturn).inProgram)
    return site;
  for (PathStep& step : findPath(ProgramCode(program), handshake.offerReturn,
                                 handshake.accept ? handshake.acceptSite : handshake.offerReturn))
    site.push_back(std::move(step.instruction));
  if (handshake.accept && (site.empty() || site.back().address != handshake.acceptSite))
    if (const std::optional<Instruction> accept = program.decode(handshake.acceptSite))
      site.push_back(*accept);
  return site;
}

} // namespace elision
