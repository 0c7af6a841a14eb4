// Walks the trace once. A step holds only what it changes, and the script adds the changes up.
#include "elision/tools/page/replay.h"

#include "elision/tools/page/listings.h"
#include "elision/tools/page/page_json.h"
#include "elision/tools/report/explanation.h"
#include "elision/tools/report/terminal.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>
#include <nlohmann/json.hpp>

#include <set>

namespace elision {
namespace {

constexpr std::string_view pageEventNames[] = {
    "allocated", "retained", "released", "freed",   "offered", "checked", "stored",
    "taken",     "refused",  "missed",   "dropped", "skipped", "pooled",  "drained",
    "pushed",    "popped",   "printed",  "problem", "exit"};
static_assert(std::size(pageEventNames) == static_cast<std::size_t>(EventKind::ThreadExit) + 1);

std::string pageHex(Address address) {
  return fmt::format("{:#x}", bits(address));
}

/// Both ends of a pool's print, which has a line for each entry.
std::string abridgedPrint(const PoolPrint& print) {
  constexpr std::size_t linesAtEachEnd = 12;
  llvm::SmallVector<llvm::StringRef> lines;
  llvm::StringRef(print.text).split(lines, '\n');
  if (lines.size() <= 3 * linesAtEachEnd)
    return print.text;
  const llvm::ArrayRef all(lines);
  return fmt::format("{}\n… {} left out …\n{}", llvm::join(all.take_front(linesAtEachEnd), "\n"),
                     counted(all.size() - 2 * linesAtEachEnd, "line"),
                     llvm::join(all.take_back(linesAtEachEnd), "\n"));
}

Json spotJson(const std::optional<Spot>& spot) {
  return spot ? Json::array({spot->listing, spot->line}) : Json();
}

Json listingJson(const Listing& listing) {
  constexpr std::string_view kinds[] = {"function", "glue", "outside"};
  Json lines = Json::array();
  unsigned lastNumber = 0;
  for (const auto& [instruction, at, text] : listing.lines) {
    Json line{
        {"address", pageHex(at.address)}, {"bytes", spellBytes(instruction.bytes)}, {"text", text}};
    if (!at.source.empty() && std::exchange(lastNumber, at.line) != at.line)
      line["source"] = {{"number", at.line}, {"text", at.source}};
    lines.push_back(std::move(line));
  }
  return {{"kind", kinds[static_cast<std::size_t>(listing.kind)]},
          {"name", listing.name},
          {"lines", std::move(lines)}};
}

Json callerCheckJson(const Run& run, const std::optional<CallerCheck>& check) {
  if (!check || check->result == CheckResult::NoCheck || check->result == CheckResult::Unreadable)
    return {};
  const Marker& marker = markerFor(run.platform.target(), check->returnAddress);
  Json json{{"read", spellBytes(std::span(check->bytes).first(marker.size))},
            {"wanted", spellBytes(std::span(marker.bytes).first(marker.size))},
            {"marker", marker.assembly},
            {"passed", check->passed()}};
  if (check->stub != Address::Null)
    json["stub"] = {{"address", pageHex(run.program->shownAddress(check->stub))},
                    {"read", spellBytes(check->stubBytes)},
                    {"wanted", spellBytes(stubOpcode)}};
  if (check->pointer != Address::Null) {
    const std::string_view held = run.program->nameAt(check->pointee);
    json["pointer"] = {{"address", pageHex(check->pointer)},
                       {"holds", held.empty() ? pageHex(check->pointee) : std::string(held)}};
  }
  return json;
}

/// Counts the calls that have not returned, from where control goes.
class CallDepth {
public:
  /// The depth at which the instruction runs.
  std::size_t execute(const Instruction& instruction) {
    // A branch to the instruction after a recursive call is no return.
    const auto call = std::ranges::find(returns_.rbegin(), returns_.rend(), instruction.address);
    if (mayReturn_ && call != returns_.rend())
      returns_.erase(std::next(call).base(), returns_.end());
    const std::size_t depth = returns_.size();
    if (instruction.flow == Flow::Call)
      returns_.push_back(instruction.next());
    mayReturn_ = instruction.flow != Flow::Next &&
                 (instruction.flow != Flow::Jump || !instruction.destination);
    return depth;
  }

  /// The depth at which a function outside the program runs.
  std::size_t leaveProgram() {
    mayReturn_ = true;
    return returns_.size();
  }

private:
  std::vector<Address> returns_;
  bool mayReturn_ = false;
};

class StepWriter {
public:
  StepWriter(const Run& run, Listings& listings) : run_(run), listings_(listings) {
    for (const Handshake& handshake : run.record.handshakes)
      if (handshake.offer != Offer::AutoreleaseMessage &&
          run.program->nameAt(handshake.offerFunction) != name(handshake.offer))
        outsideCallees_.insert(handshake.offerFunction);
  }

  Json write(const TraceStep& step) {
    switch (step.kind) {
    case TraceStep::Kind::Instruction: return withRegisters(instruction(step.address), step);
    case TraceStep::Kind::Call: return withRegisters(call(step.address), step);
    case TraceStep::Kind::Event: return event(run_.trace.events[step.index]);
    case TraceStep::Kind::Log: break;
    }
    logLines_ = step.index + 1;
    return {{"log", run_.log[step.index]}};
  }

  /// The last of what the program wrote after the steps so far.
  Json laterOutput() const {
    constexpr std::size_t mostLines = 5;
    Json output = Json::array();
    for (const std::string& line :
         std::span(run_.log).last(std::min(run_.log.size() - logLines_, mostLines)))
      output.push_back(line);
    if (prints_ < run_.record.poolPrints.size())
      output.push_back(abridgedPrint(run_.record.poolPrints.back()));
    return output;
  }

  // As many as the steps so far have spoken of.
  std::size_t handshakes() const { return handshakes_; }
  std::size_t objects() const { return objects_; }
  /// The places in the code that a register has pointed to.
  const Json& places() const { return places_; }

private:
  Json instruction(Address code) {
    const Spot spot = listings_.instructionAt(code);
    const Instruction& executed = listings_.all()[spot.listing].lines[spot.line].instruction;
    Json json{{"at", spotJson(spot)}, {"depth", depth_.execute(executed)}};
    if (executed.flow == Flow::Jump)
      json["jumps"] = true;
    return json;
  }

  Json call(Address function) {
    Json json{{"at", spotJson(listings_.outsideAt(function))}, {"depth", depth_.leaveProgram()}};
    if (outsideCallees_.contains(function))
      json["offers"] = true;
    return json;
  }

  Json withRegisters(Json json, const TraceStep& step) {
    for (std::size_t index = 0; index < run_.trace.registers.size(); ++index) {
      const Address value{step.registers.at(index)};
      if (std::exchange(registers_.at(index), value) != value)
        json["set"][std::string(run_.trace.registers[index])] = registerText(value);
    }
    return json;
  }

  std::string registerText(Address value) {
    const std::optional<Spot> spot = listings_.find(value);
    if (!spot)
      return pageHex(value);
    const Location& at = listings_.all()[spot->listing].lines[spot->line].location;
    std::string text = pageHex(run_.program->shownAddress(value));
    if (!at.function.empty())
      places_[text] = fmt::format("{}+{}", at.function, at.offset);
    return text;
  }

  Json event(const TracedEvent& traced) {
    const Event& event = traced.event;
    const Record& record = run_.record;
    Json json{{"event", pageEventNames[static_cast<std::size_t>(event.kind)]},
              {"text", explainEvent(run_, event)}};
    if (event.object != ObjectId::None) {
      json["object"] = number(event.object);
      json["count"] = event.retainCount;
      objects_ = std::max<std::size_t>(objects_, number(event.object));
    }
    if (event.handshake != HandshakeId::None) {
      json["handshake"] = event.handshake;
      handshakes_ = std::max(handshakes_, static_cast<std::size_t>(event.handshake));
    }
    if (std::exchange(slot_, traced.slot) != traced.slot)
      json["slot"] = traced.slot;
    if (traced.poolKept != poolSize_ || !traced.poolAdded.empty())
      json["pool"] = poolChange(traced);
    if (event.kind == EventKind::Problem)
      json["problem"] = problems_++;
    if (event.kind == EventKind::Printed && prints_ < record.poolPrints.size())
      json["printed"] = abridgedPrint(record.poolPrints[prints_++]);
    return json;
  }

  Json poolChange(const TracedEvent& traced) {
    poolSize_ = traced.poolKept + traced.poolAdded.size();
    Json added = Json::array();
    for (const PoolEntry& entry : traced.poolAdded)
      added.push_back(entry.isBoundary()
                          ? Json()
                          : Json{{"name", describeObject(run_, entry.object, entry.cls)},
                                 {"count", entry.count}});
    return {{"kept", traced.poolKept}, {"added", std::move(added)}};
  }

  const Run& run_;
  Listings& listings_;
  /// Library methods and stand-ins that play the callee in a handshake.
  std::set<Address> outsideCallees_;
  CallDepth depth_;
  std::array<Address, std::tuple_size_v<decltype(TraceStep::registers)>> registers_{};
  Json places_ = Json::object();
  HandshakeId slot_{};
  std::size_t poolSize_ = 0;
  std::size_t handshakes_ = 0;
  std::size_t objects_ = 0;
  std::size_t problems_ = 0;
  std::size_t prints_ = 0;
  std::size_t logLines_ = 0;
};

Json decisionJson(const Run& run, const Listings& listings, std::size_t index) {
  const Handshake& handshake = run.record.handshakes[index];
  const Program& program = *run.program;
  const Explanation explanation = explainHandshake(run, index);
  const std::optional<Instruction> acceptCall =
      handshake.accept ? program.before(handshake.acceptReturn) : std::nullopt;
  const std::optional<SiteFault>& fault = run.faults[index];
  Json json{{"subject", describeOffered(run, handshake)},
            {"outcome", name(handshake.outcome)},
            {"reason", name(handshake.reason)},
            {"rule", explanation.rule},
            {"fault", explanation.fault},
            {"remedy", explanation.remedy},
            {"returns", pageHex(program.shownAddress(handshake.offerReturn))},
            {"returnAt", spotJson(listings.find(handshake.offerReturn))},
            {"faultAt", spotJson(fault ? listings.find(fault->instruction) : std::nullopt)},
            {"check", callerCheckJson(run, handshake.check)}};
  if (handshake.accept)
    json["accept"] = {
        {"subject", describeObject(run, handshake.acceptedObject)},
        {"callAt", spotJson(acceptCall ? listings.find(acceptCall->address) : std::nullopt)},
        {"returns", pageHex(program.shownAddress(handshake.acceptReturn))},
        {"distance", handshake.acceptReturn - handshake.offerReturn},
        {"wanted", wantedDistance(*handshake.accept)}};
  return json;
}

Json storyJson(const Run& run, Listings& listings) {
  const Record& record = run.record;
  StepWriter writer(run, listings);
  Json steps = Json::array();
  for (const TraceStep& step : run.trace.steps)
    steps.push_back(writer.write(step));

  Json handshakes = Json::array();
  while (handshakes.size() < std::min(writer.handshakes(), record.handshakes.size()))
    handshakes.push_back(decisionJson(run, listings, handshakes.size()));
  Json objects = Json::array();
  for (const ObjectSummary& object :
       std::span(record.objects).first(std::min(writer.objects(), record.objects.size())))
    objects.push_back(
        {{"name", describeObject(run, object.id)}, {"address", pageHex(object.address)}});
  return {{"registers", run.trace.registers},    {"places", writer.places()},
          {"steps", std::move(steps)},           {"laterOutput", writer.laterOutput()},
          {"handshakes", std::move(handshakes)}, {"objects", std::move(objects)}};
}

Json factsJson(const Run& run) {
  constexpr std::size_t mostProblems = 50;
  const Record& record = run.record;
  Json problems = Json::array();
  for (const Problem& problem : record.problems)
    if (problems.size() < mostProblems)
      problems.push_back({{"kind", name(problem.kind)}, {"text", explainProblem(run, problem)}});
  Json totals = Json::object();
  for (std::size_t index = 0; index < outcomeNames().size(); ++index)
    totals[std::string(outcomeNames()[index])] = record.totals.byOutcome.at(index);
  std::vector<std::string> notes = run.notes;
  if (!run.standIns.empty())
    notes.push_back(fmt::format("Stand-ins ran for: {}.", fmt::join(run.standIns, ", ")));
  const bool wasInterrupted = run.status == Status::Fault || run.status == Status::Limit;
  return {
      {"platform", describePlatform(run) + (run.binding == Binding::Lazy ? ", lazy binding" : "")},
      {"design", name(run.platform.design())},
      {"status", name(run.status)},
      {"stop", wasInterrupted ? explainInterruption(run) : ""},
      {"capped", run.trace.capped},
      {"totals", std::move(totals)},
      {"problemCount", record.traffic.problems},
      {"problems", std::move(problems)},
      {"cost",
       fmt::format("{} of code, {} of stubs, {} executed, {}", counted(run.cost.textBytes, "byte"),
                   grouped(run.cost.stubBytes), counted(run.cost.instructions, "instruction"),
                   counted(run.cost.codeReads, "code read")) +
           (run.cost.conformanceRecordsRead == 0
                ? ""
                : ", " + counted(run.cost.conformanceRecordsRead, "conformance record") + " read")},
      {"notes", notes}};
}

} // namespace

Replay::Replay(const Run& run) {
  Listings listings(run);
  parts_.push_back(pageJsonText(factsJson(run)));
  parts_.push_back(pageJsonText(storyJson(run, listings)));
  Json code = Json::array();
  for (const Listing& listing : listings.all())
    code.push_back(listingJson(listing));
  parts_.push_back(pageJsonText({{"listings", std::move(code)}}));
}

} // namespace elision
