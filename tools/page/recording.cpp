#include "elision/tools/page/recording.h"

#include "elision/emulator/explain/handshake.h"
#include "elision/emulator/explain/phrases.h"
#include "elision/tools/page/cues.h"
#include "elision/tools/page/facts.h"
#include "elision/tools/page/profile_json.h"
#include "elision/tools/page/step_writer.h"

#include <nlohmann/json.hpp>

namespace elision {
namespace {

Json callerCheckJson(const CodeRead& check) {
  Json json{{"read", check.bytes.read},
            {"wanted", check.bytes.wanted},
            {"marker", check.marker},
            {"passed", check.passed}};
  if (check.stub)
    json["stub"] = {{"address", hexText(check.stub->address)},
                    {"read", check.stub->opcode.read},
                    {"wanted", check.stub->opcode.wanted}};
  if (check.pointer)
    json["pointer"] = {{"address", hexText(check.pointer->address)},
                       {"holds", check.pointer->describePointee()}};
  return json;
}

Json decisionJson(const Run& run, const Listings& listings, const Handshake& handshake,
                  const Explanation& explanation) {
  const auto callBefore = [&](CodeAddress returnAddress) {
    const std::optional<Instruction> call = run.program->before(returnAddress);
    return spotJson(call ? listings.find(call->address) : std::nullopt);
  };
  const auto& [check, distance] = explanation.evidence;
  Json json{{"subject", describeOffered(run, handshake)},
            {"thread", number(handshake.thread)},
            {"outcome", name(handshake.outcome)},
            {"reason", describe(handshake.reason)},
            {"rule", explanation.rule},
            {"fault", explanation.fault},
            {"remedy", explanation.remedy},
            {"returns", codePointerText(run, handshake.offerReturn)},
            {"returnsOutside", !run.program->locate(handshake.offerReturn).inProgram},
            {"returnAt", spotJson(listings.find(handshake.offerReturn))},
            {"faultAt", spotJson(listings.find(explanation.faultSite))},
            {"check", check ? callerCheckJson(*check) : Json()}};
  if (handshake.accept)
    json["accept"] = {{"subject", describeObject(run, handshake.acceptedObject)},
                      {"callAt", callBefore(handshake.acceptReturn)},
                      {"returns", codePointerText(run, handshake.acceptReturn)}};
  if (distance) {
    json["accept"]["distance"] = distance->found;
    json["accept"]["wanted"] = distance->wanted;
  }
  return json;
}

/// The page has a step of its own for each gap.
std::size_t pageStepAt(const Trace& trace, std::size_t index) {
  return index +
         (std::ranges::upper_bound(trace.gaps, index, {}, &TraceGap::before) - trace.gaps.begin());
}

/// Those that the steps speak of and the run can explain, by their numbers. Each brings its object.
Json handshakesJson(const Run& run, const Listings& listings, const StepWriter& writer,
                    Json& objects) {
  const std::vector<Tally>& tallies = run.record.tallies;
  const std::map<HandshakeId, std::size_t> settling = settlingSteps(run);
  Json handshakes = Json::object();
  for (const HandshakeId id : writer.handshakes()) {
    const auto ordinal = static_cast<std::size_t>(id);
    const Handshake* kept = run.record.find(id);
    const auto tally = std::ranges::find(tallies, id, &Tally::first);
    if (kept == nullptr && tally == tallies.end())
      continue;
    const Handshake& handshake = kept != nullptr ? *kept : tally->example;
    Json json = decisionJson(run, listings, handshake,
                             kept != nullptr ? explainHandshake(run, ordinal - 1)
                                             : explainTally(run, tally - tallies.begin()));
    const auto settled = settling.find(id);
    json["settledAt"] =
        settled != settling.end() ? Json(pageStepAt(run.trace, settled->second)) : Json();
    if (handshake.object != ObjectId::None)
      objects.emplace(
          std::to_string(number(handshake.object)),
          Json{{"name", json["subject"]}, {"address", hexText(addressOf(handshake.value))}});
    handshakes[std::to_string(ordinal)] = std::move(json);
  }
  return handshakes;
}

Json objectsJson(const Run& run, const StepWriter& writer) {
  Json objects = Json::object();
  for (const ObjectId id : writer.objects())
    if (number(id) <= run.record.objects.size())
      objects[std::to_string(number(id))] = {
          {"name", describeObject(run, id)},
          {"address", hexText(run.record.objects[number(id) - 1].address)}};
  return objects;
}

} // namespace

std::size_t pageStepOf(const Trace& trace, std::uint64_t step) {
  for (const TraceGap& gap : trace.gaps)
    if (step >= gap.before + gap.steps)
      step -= gap.steps;
    else
      break;
  return pageStepAt(trace, step);
}

Replay::Replay(const Run& run) {
  const Trace& trace = run.trace;
  Listings listings(run);
  StepWriter writer(run, listings);
  Json steps = Json::array();
  auto gap = trace.gaps.begin();
  for (std::size_t index = 0; index < trace.steps.size(); ++index) {
    if (gap != trace.gaps.end() && gap->before == index)
      steps.push_back(writer.write(*gap++));
    steps.push_back(writer.write(trace.steps[index]));
  }
  Json objects = objectsJson(run, writer);
  Json handshakes = handshakesJson(run, listings, writer, objects);

  parts_.push_back(pageJsonText(factsJson(run, listings)));
  parts_.push_back(pageJsonText({{"registers", run.trace.registers},
                                 {"places", writer.places()},
                                 {"steps", std::move(steps)},
                                 {"laterOutput", writer.laterOutput()},
                                 {"handshakes", std::move(handshakes)},
                                 {"objects", std::move(objects)}}));
  parts_.push_back(pageJsonText(listings.json()));
  parts_.push_back(pageJsonText({{"profile", pageProfileJson(run)}}));
}

} // namespace elision
